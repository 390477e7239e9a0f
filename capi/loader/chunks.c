#include "gridpress/chunks.h"
#include "forward.h"

GRIDPRESS_FORWARD(unfiltered_size, (const void *stored, size_t stored_size, size_t *data_size),
                  (stored, stored_size, data_size))

GRIDPRESS_FORWARD(unfilter, (const void *stored, size_t stored_size, void *data, size_t data_size),
                  (stored, stored_size, data, data_size))

GRIDPRESS_FORWARD(read_chunks,
                  (const void *stored, const size_t *table, size_t count, const gridpress_layout *chunk_layout,
                   const gridpress_axis *selection, void *result, int threads),
                  (stored, table, count, chunk_layout, selection, result, threads))
