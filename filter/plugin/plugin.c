/* The library in HDF5_PLUGIN_PATH. HDF5 opens everything in that folder, so it is tiny, and it
 * finds libgridpress from its own real path, so that a symbolic link to it works anywhere. */
#include "beside.h"

enum { H5PL_TYPE_FILTER = 0 };

int H5PLget_plugin_type(void) { return H5PL_TYPE_FILTER; }

const void *H5PLget_plugin_info(void) {
    char path[PATH_MAX];
    path_beside(path, GRIDPRESS_LIBRARY);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const void *(*filter_class)(void) = library ? dlsym(library, "gridpress_hdf5_class") : NULL;
    if (!filter_class) {
        fprintf(stderr, "gridpress: %s (link to the plugin instead of copying it)\n", dlerror());
        return NULL;
    }
    return filter_class();
}
