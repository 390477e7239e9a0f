/* The calls that beside.h describes, for Linux and macOS. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef char library_path[PATH_MAX];

static inline void path_beside(library_path path, const char *relative) {
    Dl_info self;
    char *name = path;
    if (dladdr((void *)path_beside, &self) && realpath(self.dli_fname, path)) {
        name = strrchr(path, '/') + 1;
    }
    snprintf(name, PATH_MAX - (size_t)(name - path), "%s", relative);
}

static inline void *open_library(const char *path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }

static inline void *library_holding(const void *address) {
    Dl_info info;
    void *library = dladdr(address, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library ? library : RTLD_DEFAULT;
}

static inline void *find_symbol(void *library, const char *name) { return dlsym(library, name); }

static inline const char *library_error(void) { return dlerror(); }
