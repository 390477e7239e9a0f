/* Loss within a requirement, beyond gridpress_options.require. docs/lossy.md explains requirements. */
#ifndef GRIDPRESS_LOSSY_H
#define GRIDPRESS_LOSSY_H

#include "../gridpress.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Stores in out values that meet the requirement and lie on a grid, which any lossless writer stores small.
 * out has the size of data, and may be data. */
gridpress_status gridpress_quantize(const void *data, const gridpress_layout *layout, const char *require, void *out);

/* Sets *ok to whether decoded meets the requirement on original. Unless report is null, it also gives the errors
 * found, as JSON to release with gridpress_free. */
gridpress_status gridpress_check(const void *original, const void *decoded, const gridpress_layout *layout,
                                 const char *require, int *ok, char **report);

/* The calls below are for writers of whole datasets, which work a chunk at a time. Their texts are JSON.
 * A variable is {"require", "shape"} and optionally "survey", or what gridpress_resolve gives.
 * origin holds where the chunk starts in the variable, on each axis. What lies past the variable's shape is padding. */

/* Takes {"variables": [{"name", "type", "dims", "shape", "text", "numbers"}], "force": bool, "requests": [{"variable",
 * "require"}]}. type is a gridpress_type; text and numbers are attributes by name; a request with no variable may
 * start with "VAR:".
 * Gives {name: {"variable", "recorded", "needs_survey", "keep_bits"}} for the variables that may lose. */
gridpress_status gridpress_resolve(const char *dataset, char **resolved);

/* Sums up one chunk. The surveys of all chunks, merged, are the variable's. */
gridpress_status gridpress_survey_chunk(const char *variable, const void *data, const gridpress_layout *layout,
                                        const size_t *origin, char **survey);

/* Merges a list of surveys. */
gridpress_status gridpress_merge_surveys(const char *surveys, char **survey);

/* Like gridpress_encode, to the variable's requirement. Ask gridpress_max_encoded_size with that requirement. */
gridpress_status gridpress_encode_chunk(const char *variable, const void *data, const gridpress_layout *layout,
                                        const size_t *origin, const gridpress_options *options, void *stream,
                                        size_t capacity, size_t *stream_size);

/* Like gridpress_quantize, to the variable's requirement. */
gridpress_status gridpress_quantize_chunk(const char *variable, const void *data, const gridpress_layout *layout,
                                          const size_t *origin, void *out);

#ifdef __cplusplus
}
#endif

#endif
