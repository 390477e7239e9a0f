/* What the filter's C side asks of package filter. These calls are not public. */
#ifndef GRIDPRESS_FILTER_CALLS_H
#define GRIDPRESS_FILTER_CALLS_H

#include <stdbool.h>

#include "gridpress.h"

#define GRIDPRESS_MAX_PARAMS 20
#define GRIDPRESS_MAX_FILTERS 32 /* H5Z_MAX_NFILTERS */

/* The twin of filter.Dataset. */
typedef struct {
    int type_class, is_signed, big_endian;
    size_t type_size;
    int rank;
    uint64_t chunk[GRIDPRESS_MAX_RANK];
    int before_count;
    int before[GRIDPRESS_MAX_FILTERS];
} gridpress_dataset;

/* A chunk as HDF5 hands it to the filter, and what becomes of it. */
typedef struct gridpress_chunk {
    const unsigned *params;
    size_t param_count;
    const void *data;
    size_t size;
    int decoding;
    const void *hdf5;
    void *(*allocate)(const struct gridpress_chunk *); /* gives result_size bytes */
    void *result;                                      /* the caller's to release, also after a failure */
    size_t result_size;
} gridpress_chunk;

/* Go cannot call through a C pointer. */
static inline bool gridpress_allocate_result(gridpress_chunk *chunk, size_t size) {
    chunk->result_size = size;
    chunk->result = chunk->allocate(chunk);
    return chunk->result != NULL;
}

#pragma GCC visibility push(hidden)
gridpress_status gridpress_filter_derive(const gridpress_dataset *dataset, unsigned *params, size_t *count);
gridpress_status gridpress_filter_encode(gridpress_chunk *chunk);
gridpress_status gridpress_filter_decode(gridpress_chunk *chunk);
#pragma GCC visibility pop

#endif
