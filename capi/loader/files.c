#include "gridpress/files.h"
#include "forward.h"

#define FORWARD_FILES(name)                                                                                    \
    GRIDPRESS_FORWARD(name, (const char *first, const char *second, const char *options, const int *stop, char **result), \
                      (first, second, options, stop, result))

FORWARD_FILES(compress_file)
FORWARD_FILES(decompress_file)
FORWARD_FILES(verify_file)
