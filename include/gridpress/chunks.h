/* Stored chunks of the HDF5 filter, for readers that take them from a file themselves. docs/hdf5.md describes them. */
#ifndef GRIDPRESS_CHUNKS_H
#define GRIDPRESS_CHUNKS_H

#include "../gridpress.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Gives the size of what gridpress_unfilter makes of a stored chunk. */
gridpress_status gridpress_unfiltered_size(const void *stored, size_t stored_size, size_t *data_size);

/* Does what the filter does on reading. If shuffle or fletcher32 ran ahead of the filter, they remain to be undone. */
gridpress_status gridpress_unfilter(const void *stored, size_t stored_size, void *data, size_t data_size);

/* The positions to read along one axis: start + i * step for each i below count, with a step of at least 1.
 * Unless listed is null, they are its count numbers instead, which must not decrease. */
typedef struct {
    size_t count, start, step;
    const size_t *listed;
} gridpress_axis;

/* Decodes count stored chunks, and writes their selected values to their places in result: the C-ordered array of all
 * combinations of the positions in selection, which has an entry for each axis of chunk_layout.
 *
 * The chunks follow each other in stored. table has a row of 2 + rank numbers for each: its size; 1 if it holds plain
 * values that are only to be copied, or else 0; and the position of its first value. shuffle and fletcher32 ahead of
 * the filter are undone. Several threads may fill one result at once, with different chunks. */
gridpress_status gridpress_read_chunks(const void *stored, const size_t *table, size_t count,
                                       const gridpress_layout *chunk_layout, const gridpress_axis *selection,
                                       void *result, int threads);

#ifdef __cplusplus
}
#endif

#endif
