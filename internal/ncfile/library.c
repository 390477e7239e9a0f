#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "_cgo_export.h" /* and library.h, through it */

enum { H5E_DEFAULT = 0, H5E_WALK_UPWARD = 0, H5Z_FLAG_REVERSE = 0x100 };

/* H5E_error2_t */
typedef struct {
    int64_t class_id, major, minor;
    unsigned line;
    const char *function, *file, *description;
} error_record;

typedef int error_visitor(unsigned, const error_record *, void *);
typedef size_t filter_function(unsigned, size_t, const unsigned *, size_t, size_t *, void **);
typedef int64_t any_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

/* H5Z_class2_t */
typedef struct {
    int version, id;
    unsigned encodes, decodes;
    const char *name;
    void *can_apply, *set_local;
    filter_function *filter;
} filter_class;

static int (*walk_errors)(int64_t, int, error_visitor *, void *);
static int (*set_error_printer)(int64_t, void *, void *);
static atomic_int caller_clock; /* 0 between calls */

/* The reason is fetched here because dlerror belongs to a thread, and Go may change threads between two calls. */
void *ncfile_open_library(const char *path, char *message, size_t size) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) snprintf(message, size, "%s", dlerror());
    return library;
}

int ncfile_start(void *library) {
    *(void **)&walk_errors = dlsym(library, "H5Ewalk2");
    *(void **)&set_error_printer = dlsym(library, "H5Eset_auto2");
    return walk_errors && set_error_printer;
}

static int keep_innermost(unsigned depth, const error_record *record, void *message) {
    if (depth == 0 && record->description) snprintf(message, NCFILE_MESSAGE_SIZE, "%s", record->description);
    return 0;
}

static clockid_t own_clock(void) {
    clockid_t clock = CLOCK_PROCESS_CPUTIME_ID;
#ifdef __linux__
    pthread_getcpuclockid(pthread_self(), &clock);
#endif
    return clock;
}

int64_t ncfile_caller_nanoseconds(void) {
    int clock = caller_clock;
    struct timespec used;
    if (!clock || clock_gettime(clock, &used)) return 0;
    return used.tv_sec * INT64_C(1000000000) + used.tv_nsec;
}

int64_t ncfile_call(ncfile_request *request) {
    /* A thread-safe HDF5 keeps its errors, and whether to print them, for each thread. */
    static _Thread_local int quiet;
    if (!quiet) quiet = set_error_printer(H5E_DEFAULT, NULL, NULL) >= 0;

    const uintptr_t *a = request->arguments;
    caller_clock = own_clock();
    int64_t result = ((any_function *)request->function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
    caller_clock = 0;
    if (!request->wide) result = (int32_t)result;
    if (result < 0) walk_errors(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, request->message);
    return result;
}

static size_t run_filter(unsigned flags, size_t count, const unsigned *params, size_t size, size_t *capacity,
                         void **buffer) {
    void *result = ncfileFilter(flags & H5Z_FLAG_REVERSE, (unsigned *)params, count, *buffer, &size);
    if (!result) return 0;
    free(*buffer);
    *buffer = result;
    *capacity = size;
    return size;
}

const void *ncfile_filter_class(int id) {
    static filter_class class = {1, 0, 1, 1, "gridpress", NULL, NULL, run_filter};
    class.id = id;
    return &class;
}

static filter_function *blosc_filter;

/* When Blosc cannot shrink a chunk, HDF5 stores the chunk as it was. The plugin has forgotten the buffer by then. */
static size_t run_blosc(unsigned flags, size_t count, const unsigned *params, size_t size, size_t *capacity,
                        void **buffer) {
    void *chunk = *buffer;
    size_t result = blosc_filter(flags, count, params, size, capacity, buffer);
    if (result == 0 && !*buffer) *buffer = chunk;
    return result;
}

const void *ncfile_mended_blosc_class(void *plugin) {
    static filter_class class;
    const filter_class *(*plugin_class)(void);
    *(void **)&plugin_class = dlsym(plugin, "H5PLget_plugin_info");
    if (!plugin_class) return NULL;
    class = *plugin_class();
    blosc_filter = class.filter;
    class.filter = run_blosc;
    return &class;
}

static int visit_name(int64_t location, char *name, void *info, void *data) {
    (void)location, (void)data;
    ncfileVisitName(name, info);
    return 0;
}

const void *ncfile_name_visitor(void) { return (const void *)visit_name; }

static int visit_chunk(void *start, unsigned skipped, int64_t address, int64_t size, void *rank) {
    (void)skipped, (void)size;
    ncfileVisitChunk(start, (size_t)rank, address);
    return 0;
}

const void *ncfile_chunk_visitor(void) { return (const void *)visit_chunk; }
