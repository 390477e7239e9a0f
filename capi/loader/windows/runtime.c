/* Loads the Go library on Windows, which has neither fork nor the limits that ulimit sets. */
#include <stdio.h>

#include "beside.h"
#include "runtime.h"

/* Windows loads a library once, however often it is asked to, so there is nothing to remember. */
void *gridpress_go_library(void) {
    library_path path;
    path_beside(path, GRIDPRESS_GO_LIBRARY);
    void *library = open_library(path);
    if (!library) {
        snprintf(gridpress_message(), GRIDPRESS_MESSAGE_SIZE, "cannot load gridpress: %s: %s", GRIDPRESS_GO_LIBRARY,
                 library_error());
    }
    return library;
}
