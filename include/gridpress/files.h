/* Whole files and folders, as the command handles them. docs/command.md explains them. */
#ifndef GRIDPRESS_FILES_H
#define GRIDPRESS_FILES_H

#include "../gridpress.h"

#ifdef __cplusplus
extern "C" {
#endif

/* options is null, or JSON with any of "level", "require" (a list), "chunks" (lengths by dimension), "checksum",
 * "portable", "model", "coder", "threads", "force", "replace", "dry_run", "plan", "part" (as "I/N"),
 * "values_only", "grib", "discard_edits", "manifest", "more_inputs" (GRIB files that make one dataset with the first),
 * and "libnetcdf", the library to load.
 * Unless stop is null, setting *stop from another thread ends the call early with an error.
 * result is what the command prints under --json; release it with gridpress_free.
 * Files are opened in a child process, which runs the installation's bin/gridpress and ends before the call does. */
gridpress_status gridpress_compress_file(const char *input, const char *output, const char *options, const int *stop,
                                         char **result);

gridpress_status gridpress_decompress_file(const char *input, const char *output, const char *options, const int *stop,
                                           char **result);

/* An empty original tests the checksums alone. A difference is no failure of the call: see "ok" in the result. */
gridpress_status gridpress_verify_file(const char *original, const char *compressed, const char *options,
                                       const int *stop, char **result);

#ifdef __cplusplus
}
#endif

#endif
