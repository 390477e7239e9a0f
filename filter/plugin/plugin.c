/* The library in HDF5_PLUGIN_PATH. HDF5 opens everything in that folder, so it is tiny, and it
 * finds libgridpress from its own real path, so that a symbolic link to it works anywhere. */
#include <stdio.h>

#include "beside.h"

enum { H5PL_TYPE_FILTER = 0 };

int H5PLget_plugin_type(void) { return H5PL_TYPE_FILTER; }

const void *H5PLget_plugin_info(void) {
    library_path path;
    path_beside(path, GRIDPRESS_LIBRARY);
    void *library = open_library(path);
    const void *(*filter_class)(void) = library ? find_symbol(library, "gridpress_hdf5_class") : NULL;
    if (!filter_class) {
        fprintf(stderr, "gridpress: %s (link to the plugin instead of copying it)\n", library_error());
        return NULL;
    }
    return filter_class();
}
