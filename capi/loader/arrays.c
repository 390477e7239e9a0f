#include "forward.h"

GRIDPRESS_FORWARD(max_encoded_size,
                  (const gridpress_layout *layout, const gridpress_options *options, size_t *capacity),
                  (layout, options, capacity))

GRIDPRESS_FORWARD(encode,
                  (const void *data, const gridpress_layout *layout, const gridpress_options *options, void *stream,
                   size_t capacity, size_t *stream_size),
                  (data, layout, options, stream, capacity, stream_size))

GRIDPRESS_FORWARD(read_layout, (const void *stream, size_t stream_size, gridpress_layout *layout, size_t *data_size),
                  (stream, stream_size, layout, data_size))

GRIDPRESS_FORWARD(decode, (const void *stream, size_t stream_size, void *data, size_t data_size, int threads),
                  (stream, stream_size, data, data_size, threads))

GRIDPRESS_FORWARD(decode_as,
                  (const void *stream, size_t stream_size, void *data, const gridpress_layout *layout, int threads),
                  (stream, stream_size, data, layout, threads))

GRIDPRESS_FORWARD(inspect, (const void *stream, size_t stream_size, char **json), (stream, stream_size, json))

GRIDPRESS_FORWARD(detect_lattice, (const void *data, const gridpress_layout *layout, double *step, double *offset),
                  (data, layout, step, offset))

GRIDPRESS_FORWARD(choose_chunks,
                  (const gridpress_layout *layout, const bool *unlimited, const gridpress_options *options,
                   size_t *chunk),
                  (layout, unlimited, options, chunk))
