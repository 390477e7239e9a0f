#include "gridpress/lossy.h"
#include "forward.h"

GRIDPRESS_FORWARD(quantize, (const void *data, const gridpress_layout *layout, const char *require, void *out),
                  (data, layout, require, out))

GRIDPRESS_FORWARD(check,
                  (const void *original, const void *decoded, const gridpress_layout *layout, const char *require,
                   int *ok, char **report),
                  (original, decoded, layout, require, ok, report))

GRIDPRESS_FORWARD(resolve, (const char *dataset, char **resolved), (dataset, resolved))

GRIDPRESS_FORWARD(read_requirements, (const char *path, char **lines), (path, lines))

GRIDPRESS_FORWARD(classify, (const char *dataset, char **classes), (dataset, classes))

GRIDPRESS_FORWARD(survey_chunk,
                  (const char *variable, const void *data, const gridpress_layout *layout, const size_t *origin,
                   char **survey),
                  (variable, data, layout, origin, survey))

GRIDPRESS_FORWARD(merge_surveys, (const char *surveys, char **survey), (surveys, survey))

GRIDPRESS_FORWARD(encode_chunk,
                  (const char *variable, const void *data, const gridpress_layout *layout, const size_t *origin,
                   const gridpress_options *options, void *stream, size_t capacity, size_t *stream_size),
                  (variable, data, layout, origin, options, stream, capacity, stream_size))

GRIDPRESS_FORWARD(quantize_chunk,
                  (const char *variable, const void *data, const gridpress_layout *layout, const size_t *origin,
                   void *out),
                  (variable, data, layout, origin, out))

GRIDPRESS_FORWARD(tally_chunk,
                  (const char *variable, const void *original, const gridpress_layout *layout, const size_t *origin,
                   const void *decoded, char **tally),
                  (variable, original, layout, origin, decoded, tally))

GRIDPRESS_FORWARD(report_tallies, (const char *variable, const char *tallies, char **report),
                  (variable, tallies, report))
