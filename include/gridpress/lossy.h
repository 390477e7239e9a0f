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
 * "require"}]}. A variable in a group is named by its path, such as "surface/t2m". type is a gridpress_type, and text
 * and numbers are attributes by name. The requirement of a request with no variable may start with "VAR:".
 *
 * Gives {name: {"variable", "recorded", "needs_survey", "keep_bits", "record"}} for the variables that may lose.
 * The record says how to change the file: {"set": [{"name", "value"}], "remove": [name], "containers": {name: [{"name",
 * "value"}]}}. A value is text or an int32. The containers are scalar int32 variables to add, with their attributes.
 *
 * A request's variable may be a pattern, and its requirement may be "recommended" if "catalogue" is the path of the
 * published requirements. Notes on the variables that then stay exact come as a list under the empty name. */
gridpress_status gridpress_resolve(const char *dataset, char **resolved);

/* Reads a TOML file of requirements, and gives a list of "VAR:REQUIREMENT". */
gridpress_status gridpress_read_requirements(const char *path, char **lines);

/* Takes the same "variables" as gridpress_resolve, and gives {name: {"role", "earlier_loss", "perishable"}}. The role is
 * "" for a measured field, and otherwise says why a requirement with no name spares the variable. earlier_loss is ""
 * unless the attributes record a loss. perishable lists the attributes that no longer hold once the values change. */
gridpress_status gridpress_classify(const char *dataset, char **classes);

/* Sums up one chunk. The surveys of all chunks, merged, are the variable's. */
gridpress_status gridpress_survey_chunk(const char *variable, const void *data, const gridpress_layout *layout,
                                        const size_t *origin, char **survey);

/* Merges a list of surveys. If the result has "spares": true, the variable holds classes and is to stay exact, with no
 * record of a loss. */
gridpress_status gridpress_merge_surveys(const char *surveys, char **survey);

/* Like gridpress_encode, to the variable's requirement. Ask gridpress_max_encoded_size with that requirement. */
gridpress_status gridpress_encode_chunk(const char *variable, const void *data, const gridpress_layout *layout,
                                        const size_t *origin, const gridpress_options *options, void *stream,
                                        size_t capacity, size_t *stream_size);

/* Like gridpress_quantize, to the variable's requirement. */
gridpress_status gridpress_quantize_chunk(const char *variable, const void *data, const gridpress_layout *layout,
                                          const size_t *origin, void *out);

/* Compares one chunk with what it decodes to. The tally is an opaque JSON value. */
gridpress_status gridpress_tally_chunk(const char *variable, const void *original, const gridpress_layout *layout,
                                       const size_t *origin, const void *decoded, char **tally);

/* Takes a list of the tallies of all chunks, and gives the same report as gridpress_check. */
gridpress_status gridpress_report_tallies(const char *variable, const char *tallies, char **report);

#ifdef __cplusplus
}
#endif

#endif
