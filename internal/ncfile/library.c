#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "_cgo_export.h" /* and library.h, through it */

/* H5E_error2_t */
typedef struct {
    int64_t class_id, major, minor;
    unsigned line;
    const char *function, *file, *description;
} error_record;

typedef int error_visitor(unsigned, const error_record *, void *);
typedef size_t filter_function(unsigned, size_t, const unsigned *, size_t, size_t *, void **);

static int (*walk_errors)(int64_t, int, error_visitor *, void *);
static int (*set_error_printer)(int64_t, void *, void *);
static atomic_int caller_clock; /* 0 between calls */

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
    return clock && !clock_gettime(clock, &used) ? used.tv_sec * INT64_C(1000000000) + used.tv_nsec : 0;
}

int64_t ncfile_call(ncfile_request *r) {
#define ARGUMENTS uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t
    /* A thread-safe HDF5 keeps its errors, and whether to print them, for each thread. */
    static _Thread_local int quiet;
    if (!quiet) quiet = set_error_printer(0, NULL, NULL) >= 0;
    const uintptr_t *a = r->arguments;
    caller_clock = own_clock();
    int64_t result = ((int64_t(*)(ARGUMENTS))r->function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
    caller_clock = 0;
    if (!r->wide) result = (int32_t)result;
    if (result < 0) walk_errors(0, 0 /* H5E_WALK_UPWARD */, keep_innermost, r->message);
    return result;
}

static size_t run_filter(unsigned flags, size_t count, const unsigned *params, size_t size, size_t *capacity,
                         void **buffer) {
    void *result = ncfileFilter(flags & 0x100 /* H5Z_FLAG_REVERSE */, (unsigned *)params, count, *buffer, &size);
    if (!result) return 0;
    free(*buffer);
    *buffer = result;
    return *capacity = size;
}

const void *ncfile_filter_class(int id) {
    /* H5Z_class2_t */
    static struct {
        int version, id;
        unsigned encodes, decodes;
        const char *name;
        void *can_apply, *set_local;
        filter_function *filter;
    } class = {1, 0, 1, 1, "gridpress", NULL, NULL, run_filter};
    class.id = id;
    return &class;
}

static int visit(int64_t location, char *name, void *info, void *data) {
    (void)location, (void)data;
    ncfileVisit(name, info);
    return 0;
}

const void *ncfile_visitor(void) { return (const void *)visit; }
