/* The filter class that HDF5 calls. It links to no libhdf5, because one process can hold several
 * (the wheels of h5py and netCDF4 each carry one): it finds the copy that called it. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

#include "beside.h"
#include "calls.h"
#include "forward.h"

/* Linux has had this since 5.14, and older kernels refuse it harmlessly. The headers of an old glibc lack it. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/* The part of HDF5's ABI that is used here. It is the same from 1.10 to 2.x. */
typedef int64_t hid_t;
enum { H5Z_CLASS_T_VERS = 1, H5Z_FLAG_REVERSE = 0x100, H5E_DEFAULT = 0 };
enum { H5T_INTEGER = 0, H5T_FLOAT = 1, H5T_BITFIELD = 4, H5T_ENUM = 8, H5T_ORDER_BE = 1, H5T_SGN_2 = 1 };

typedef struct {
    int version, id;
    unsigned encoder_present, decoder_present;
    const char *name;
    int (*can_apply)(hid_t plist, hid_t type, hid_t space);
    int (*set_local)(hid_t plist, hid_t type, hid_t space);
    size_t (*filter)(unsigned flags, size_t param_count, const unsigned *params, size_t size, size_t *capacity,
                     void **buffer);
} H5Z_class2_t;

/* The functions of one copy of HDF5. */
typedef struct {
    void *(*H5allocate_memory)(size_t, bool);
    int (*H5free_memory)(void *);
    bool found; /* whether all from here to the error numbers were found */
    int (*H5Pget_nfilters)(hid_t);
    int (*H5Pget_filter2)(hid_t, unsigned, unsigned *, size_t *, unsigned *, size_t, char *, unsigned *);
    int (*H5Pmodify_filter)(hid_t, int, unsigned, size_t, const unsigned *);
    int (*H5Pget_chunk)(hid_t, int, uint64_t *);
    int (*H5Tget_class)(hid_t);
    int (*H5Tget_order)(hid_t);
    int (*H5Tget_sign)(hid_t);
    size_t (*H5Tget_size)(hid_t);
    int (*H5Epush2)(hid_t, const char *, const char *, unsigned, hid_t, hid_t, hid_t, const char *, ...);
    const hid_t *H5E_ERR_CLS_g, *H5E_PLINE_g, *H5E_CANTFILTER_g;
    /* Only newer versions have these. The public H5Epause_stack would clear the stack. */
    int (*H5Eis_paused)(hid_t, bool *);
    void (*H5E_resume_stack)(void);
    void (*H5E_pause_stack)(void);
} hdf5;

GRIDPRESS_FORWARD(filter_derive, (const gridpress_dataset *dataset, unsigned *params, size_t *count),
                  (dataset, params, count))
GRIDPRESS_FORWARD(filter_encode, (gridpress_chunk *chunk), (chunk))
GRIDPRESS_FORWARD(filter_decode, (gridpress_chunk *chunk), (chunk))

/* Binds the copy of HDF5 that holds the caller's address, or else one that the program exports. What is missing stays
 * null. Each thread keeps its last answer, and that copy is never closed, so that the answer stays true. */
static const hdf5 *find_hdf5(const void *caller) {
    static _Thread_local hdf5 h5;
    static _Thread_local const void *last_caller;
    if (caller == last_caller) {
        return &h5;
    }
    void *library = library_holding(caller);
    h5 = (hdf5){0};
    last_caller = caller;
#define BIND(name) (h5.name = find_symbol(library, #name))
    /* In each group the name that is tested for later is bound last, so that it stands for the whole group. */
    (void)(BIND(H5free_memory) && BIND(H5allocate_memory));
    h5.found = BIND(H5Pget_nfilters) && BIND(H5Pget_filter2) && BIND(H5Pmodify_filter) && BIND(H5Pget_chunk) &&
               BIND(H5Tget_class) && BIND(H5Tget_order) && BIND(H5Tget_sign) && BIND(H5Tget_size) && BIND(H5Epush2) &&
               BIND(H5E_ERR_CLS_g) && BIND(H5E_PLINE_g) && BIND(H5E_CANTFILTER_g);
    (void)(BIND(H5E_resume_stack) && BIND(H5E_pause_stack) && BIND(H5Eis_paused));
#undef BIND
    return &h5;
}

/* Chunks pass between HDF5 and the filter, so they come from its allocator, which some builds wrap.
 * A static HDF5 that exports nothing can still be read through malloc, as its release builds use that. */
static void *allocate(const hdf5 *h5, size_t size) {
    return h5->H5allocate_memory ? h5->H5allocate_memory(size, false) : malloc(size);
}

static void release(const hdf5 *h5, void *buffer) {
    if (h5->H5allocate_memory) {
        h5->H5free_memory(buffer);
    } else {
        free(buffer);
    }
}

/* The message goes on HDF5's error stack and to stderr, because netCDF shows nothing of that stack. */
static void report(const hdf5 *h5, const char *message) {
    fprintf(stderr, "gridpress: %s\n", message);
    if (!h5->found) {
        return;
    }
    bool paused = false; /* HDF5 2 ignores what is pushed while a filter runs */
    if (h5->H5Eis_paused && h5->H5Eis_paused(H5E_DEFAULT, &paused) >= 0 && paused) {
        h5->H5E_resume_stack();
    }
    h5->H5Epush2(H5E_DEFAULT, "gridpress", "filter", 0, *h5->H5E_ERR_CLS_g, *h5->H5E_PLINE_g, *h5->H5E_CANTFILTER_g,
                "gridpress: %s", message);
    if (paused) {
        h5->H5E_pause_stack();
    }
}

static void describe_type(const hdf5 *h5, hid_t type, gridpress_dataset *dataset) {
    int class = h5->H5Tget_class(type);
    bool integer = class == H5T_INTEGER || class == H5T_ENUM;
    dataset->type_class = class;
    dataset->type_size = h5->H5Tget_size(type);
    dataset->is_signed = integer && h5->H5Tget_sign(type) == H5T_SGN_2;
    dataset->big_endian =
        (integer || class == H5T_FLOAT || class == H5T_BITFIELD) && h5->H5Tget_order(type) == H5T_ORDER_BE;
}

/* HDF5 calls this when a dataset is created. It writes the type and the chunk's shape into the filter's parameters. */
static int set_local(hid_t plist, hid_t type, hid_t space) {
    (void)space;
    if (plist < 0) { /* a group's links, which are filtered as plain bytes */
        return 0;
    }
    const hdf5 *h5 = find_hdf5(__builtin_return_address(0));
    if (!h5->found) {
        report(h5, "cannot find HDF5's functions: a program with a static HDF5 must be linked with -rdynamic");
        return -1;
    }
    gridpress_dataset dataset = {0};
    describe_type(h5, type, &dataset);
    dataset.rank = h5->H5Pget_chunk(plist, GRIDPRESS_MAX_RANK, dataset.chunk);

    int filters = h5->H5Pget_nfilters(plist);
    for (int i = 0; dataset.rank >= 0 && i < filters && i < GRIDPRESS_MAX_FILTERS; i++) {
        unsigned flags, params[GRIDPRESS_MAX_PARAMS];
        size_t count = GRIDPRESS_MAX_PARAMS;
        int id = h5->H5Pget_filter2(plist, (unsigned)i, &flags, &count, params, 0, NULL, NULL);
        if (id != GRIDPRESS_HDF5_FILTER) {
            dataset.before[dataset.before_count++] = id;
        } else if (gridpress_filter_derive(&dataset, params, &count) == GRIDPRESS_OK) {
            return h5->H5Pmodify_filter(plist, id, flags, count, params);
        } else {
            report(h5, gridpress_last_error());
            break;
        }
    }
    return -1;
}

/* A large fresh buffer costs more in page faults than in decoding, so its pages are asked for in one call, and as
 * huge pages. netCDF's chunk cache keeps the buffers, so under netCDF each of the first 64 MB is fresh. */
static void map_in(void *buffer, size_t size) {
#ifdef __linux__
    enum { LARGE_BUFFER = 1 << 20 };
    if (size >= LARGE_BUFFER) {
        size_t page = (size_t)sysconf(_SC_PAGESIZE);
        size_t skipped = -(uintptr_t)buffer % page;
        size = (size - skipped) / page * page;
        madvise((char *)buffer + skipped, size, MADV_HUGEPAGE);
        madvise((char *)buffer + skipped, size, MADV_POPULATE_WRITE);
    }
#else
    (void)buffer, (void)size;
#endif
}

static void *allocate_result(const gridpress_chunk *chunk) {
    void *result = allocate(chunk->hdf5, chunk->result_size);
    if (result && chunk->decoding) {
        map_in(result, chunk->result_size);
    }
    return result;
}

/* HDF5 calls this for each chunk, in both directions. It replaces the buffer and returns its size, or 0 on failure. */
static size_t filter(unsigned flags, size_t param_count, const unsigned *params, size_t size, size_t *capacity,
                     void **buffer) {
    const hdf5 *h5 = find_hdf5(__builtin_return_address(0));
    gridpress_chunk chunk = {
        .params = params,
        .param_count = param_count,
        .data = *buffer,
        .size = size,
        .decoding = (flags & H5Z_FLAG_REVERSE) != 0,
        .hdf5 = h5,
        .allocate = allocate_result,
    };
    gridpress_status status = chunk.decoding ? gridpress_filter_decode(&chunk) : gridpress_filter_encode(&chunk);
    if (status != GRIDPRESS_OK) {
        if (chunk.result) {
            release(h5, chunk.result); /* first, because a call of HDF5's may clear its error stack */
        }
        report(h5, gridpress_last_error());
        return 0;
    }
    release(h5, *buffer);
    *buffer = chunk.result;
    *capacity = chunk.result_size;
    return chunk.result_size;
}

const void *gridpress_hdf5_class(void) {
    static const H5Z_class2_t class = {
        .version = H5Z_CLASS_T_VERS,
        .id = GRIDPRESS_HDF5_FILTER,
        .encoder_present = 1,
        .decoder_present = 1,
        .name = "gridpress",
        .set_local = set_local,
        .filter = filter,
    };
    return &class;
}
