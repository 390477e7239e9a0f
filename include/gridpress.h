/* gridpress: compression for gridded data. Link with -lgridpress.
 *
 * The caller owns all buffers, and no call keeps or changes its input. Every call returns a
 * status; after a failure, gridpress_last_error() says what was wrong. Calls may be made from
 * any thread, and in a forked child. They leave the floating-point environment as it was. */
#ifndef GRIDPRESS_H
#define GRIDPRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRIDPRESS_HDF5_FILTER 40721
#define GRIDPRESS_MAX_RANK 32

typedef enum {
    GRIDPRESS_OK = 0,
    GRIDPRESS_ERROR_ARGUMENT = 1,    /* the call was wrong */
    GRIDPRESS_ERROR_DAMAGED = 2,     /* the input is cut short, altered, or of another format */
    GRIDPRESS_ERROR_UNSUPPORTED = 3, /* the input is valid, but this version cannot read it */
    GRIDPRESS_ERROR_OTHER = 4
} gridpress_status;

typedef enum {
    GRIDPRESS_BYTES = 0, /* anything that is not a number */
    GRIDPRESS_INT8,
    GRIDPRESS_UINT8,
    GRIDPRESS_INT16,
    GRIDPRESS_UINT16,
    GRIDPRESS_INT32,
    GRIDPRESS_UINT32,
    GRIDPRESS_INT64,
    GRIDPRESS_UINT64,
    GRIDPRESS_FLOAT32,
    GRIDPRESS_FLOAT64
} gridpress_type;

/* An array in C order. For a Fortran array, list the lengths backwards. */
typedef struct {
    gridpress_type type;
    int big_endian;
    int rank;
    size_t shape[GRIDPRESS_MAX_RANK];
} gridpress_layout;

/* A null pointer, or a zeroed field, means the default: bit-exact, on the calling thread. */
typedef struct {
    const char *level;    /* "fast", "default" or "max" */
    const char *require;  /* allows loss, within a requirement such as "abs=0.01" */
    const char *checksum; /* "xxh3" or "sha256" */
    const char *model;    /* overrides the automatic choice */
    const char *coder;    /* overrides the automatic choice */
    int threads;
} gridpress_options;

/* The message of this thread's latest failure. It stays valid until the thread's next call. */
const char *gridpress_last_error(void);

/* Releases text that a call returned through a char **. */
void gridpress_free(void *text);

/* Gives a capacity that is always enough for gridpress_encode. */
gridpress_status gridpress_max_encoded_size(const gridpress_layout *layout, const gridpress_options *options,
                                            size_t *capacity);

/* Compresses the array at data into stream, and gives the stream's size. */
gridpress_status gridpress_encode(const void *data, const gridpress_layout *layout, const gridpress_options *options,
                                  void *stream, size_t capacity, size_t *stream_size);

/* Reads a stream's header: the array's layout, and its size in bytes. */
gridpress_status gridpress_read_layout(const void *stream, size_t stream_size, gridpress_layout *layout,
                                       size_t *data_size);

/* Restores the array into data. data_size is what gridpress_read_layout gives. */
gridpress_status gridpress_decode(const void *stream, size_t stream_size, void *data, size_t data_size, int threads);

/* Restores the array into data in one call, if it has that layout. Any other is GRIDPRESS_ERROR_ARGUMENT, and leaves
 * data as it is. */
gridpress_status gridpress_decode_as(const void *stream, size_t stream_size, void *data, const gridpress_layout *layout,
                                     int threads);

/* Describes a stream and each of its blocks, as JSON to release with gridpress_free. */
gridpress_status gridpress_inspect(const void *stream, size_t stream_size, char **json);

/* Finds whether the values are offset + k * step for integers k. If not, the step is 0. */
gridpress_status gridpress_detect_lattice(const void *data, const gridpress_layout *layout, double *step,
                                          double *offset);

/* Writes a good chunk shape for an array to chunk. unlimited is null, or says for each axis
 * whether it can grow. Of the options, only the level matters. */
gridpress_status gridpress_choose_chunks(const gridpress_layout *layout, const bool *unlimited,
                                         const gridpress_options *options, size_t *chunk);

/* The filter's H5Z_class2_t, for a program that would rather not rely on HDF5_PLUGIN_PATH:
 * H5Zregister(gridpress_hdf5_class()). */
const void *gridpress_hdf5_class(void);

#ifdef __cplusplus
}
#endif

#endif
