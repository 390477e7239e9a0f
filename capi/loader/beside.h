/* Finds the other files of an installation, wherever it was moved or linked from. */
#ifndef GRIDPRESS_BESIDE_H
#define GRIDPRESS_BESIDE_H

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Writes the path of a file, given relative to the real folder of the library that includes this. */
static void path_beside(char path[PATH_MAX], const char *relative) {
    Dl_info self;
    char *name = path;
    if (dladdr((void *)path_beside, &self) && realpath(self.dli_fname, path)) {
        name = strrchr(path, '/') + 1;
    }
    snprintf(name, PATH_MAX - (size_t)(name - path), "%s", relative);
}

#endif
