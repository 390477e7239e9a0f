#include "gridpress/files.h"

#include <stdio.h>

#include "beside.h"
#include "forward.h"

#ifdef __linux__
extern char **environ;

/* The command also serves as the process that opens files. */
static library_path command;

__attribute__((constructor)) static void find_command(void) { path_beside(command, "../bin/gridpress"); }

/* The environment is handed over because Go only has a copy, from when it was loaded. */
#define FILES_PARAMETERS                                                                                               \
    (const char *task, const char *program, char **environment, const char *first, const char *second,                 \
     const char *options, const int *stop, char **result)

GRIDPRESS_HIDDEN gridpress_status gridpress_files FILES_PARAMETERS;
GRIDPRESS_FORWARD(files, FILES_PARAMETERS, (task, program, environment, first, second, options, stop, result))

#define FILE_CALL(task)                                                                                                \
    gridpress_status gridpress_##task##_file(const char *first, const char *second, const char *options,               \
                                             const int *stop, char **result) {                                         \
        return gridpress_files(#task, command, environ, first, second, options, stop, result);                         \
    }
#else
#define FILE_CALL(task)                                                                                                \
    gridpress_status gridpress_##task##_file(const char *first, const char *second, const char *options,               \
                                             const int *stop, char **result) {                                         \
        (void)first, (void)second, (void)options, (void)stop, (void)result;                                            \
        snprintf(gridpress_message(), GRIDPRESS_MESSAGE_SIZE, "gridpress handles whole files only on Linux");          \
        return GRIDPRESS_ERROR_UNSUPPORTED;                                                                            \
    }
#endif

FILE_CALL(compress)
FILE_CALL(decompress)
FILE_CALL(verify)
