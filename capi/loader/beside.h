/* Finds and loads the other files of an installation, wherever it was moved or linked from. */
#ifndef GRIDPRESS_BESIDE_H
#define GRIDPRESS_BESIDE_H

/* Each system's header defines the same names:
 *
 *   library_path                  room for a file's path
 *   path_beside(path, relative)   writes the path of a file, given relative to the folder of the including library
 *   open_library(path)            loads a library, or gives NULL
 *   library_holding(address)      gives the loaded library that holds an address, or else the program
 *   find_symbol(library, name)    gives an exported address, or NULL
 *   library_error()               says why the latest of these calls failed
 */
#ifdef _WIN32
#include "windows/libraries.h"
#else
#include "posix/libraries.h"
#endif

#endif
