/* Reading GRIB. docs/grib.md explains fields, keys and datasets.
 *
 * The calls keep no file open, so they work from any thread or process. A field is named by its file's path and its
 * address, a short text from gridpress_grib_scan; if the file has changed since, a call fails. A file in gzip or bzip2
 * is unpacked by every call, so unpack one of many fields yourself. Texts returned through a char ** are JSON to
 * release with gridpress_free. A filter is null, or JSON such as {"shortName": ["2t", "tp"]}. */
#ifndef GRIDPRESS_GRIB_H
#define GRIDPRESS_GRIB_H

#include <stdint.h>

#include "../gridpress.h"

#ifdef __cplusplus
extern "C" {
#endif

/* GRIB data that the caller reads for the library: from memory, say, or over a network. */
typedef struct {
    const char *name; /* for messages */
    int64_t size;
    /* Stores size bytes from an offset and returns 0, or returns anything else. Several threads may call it at once. */
    int (*read)(void *context, int64_t offset, void *buffer, size_t size);
    void *context;
    const int64_t *messages; /* where the only messages to scan start, as an index file tells; null for all */
    size_t message_count;
} gridpress_grib_source;

/* Lets a key stand for a source wherever a call takes a path, until it is called with a null source. The source must
 * stay valid for that long. A forked child starts without any. */
gridpress_status gridpress_grib_attach(const char *key, const gridpress_grib_source *source);

/* Reads the headers, and gives [[address, shape]] for the fields that pass the filter. A damaged message is an error,
 * unless partial is set and other messages are whole. */
gridpress_status gridpress_grib_scan(const char *path, const char *filter, int partial, char **json);

/* Gives the fields as [{"name", "filter", "attributes", "coordinates", "variables"}]. Coordinates and variables have
 * "name", "dims", "shape", "grid_rank" and "attributes", as pairs. A variable has "fields", an address or null for each
 * cell. A coordinate has "integer" and "values", which is null for those of gridpress_grib_latlons. */
gridpress_status gridpress_grib_datasets(const char *path, const char *filter, char **json);

/* Does the same for many files as one, in any order; either all are attached, or none. A variable's "files" has the
 * index in paths for each cell. With for_store, the time is always a dimension, only the first dataset on a large grid
 * has its latitudes and longitudes, and a variable has "float64": true if float32 would not keep its packed integers
 * apart, which takes a look at the values. */
gridpress_status gridpress_grib_datasets_of(const char *const *paths, size_t count, const char *filter, int for_store,
                                            char **json);

/* Gives a field's keys, under ecCodes' names. */
gridpress_status gridpress_grib_keys(const char *path, const char *address, char **json);

/* Stores all count values of a field, with NaN where one is missing. type is GRIDPRESS_FLOAT32 or GRIDPRESS_FLOAT64. */
gridpress_status gridpress_grib_values(const char *path, const char *address, gridpress_type type, void *values,
                                       size_t count, int threads);

/* Stores the latitude and longitude of count points from first on, in degrees. */
gridpress_status gridpress_grib_latlons(const char *path, const char *address, size_t first, double *lats, double *lons,
                                        size_t count);

/* Stores, for each of count places, its fractional row and column, and the value of the nearest point. All three are
 * NaN off the grid. values may be null. */
gridpress_status gridpress_grib_sample(const char *path, const char *address, const double *lats, const double *lons,
                                       size_t count, double *rows, double *columns, double *values);

/* Turns all count vectors on a field's grid to east and north, in place, if the file gives them along the grid's axes. */
gridpress_status gridpress_grib_turn_winds(const char *path, const char *address, double *u, double *v, size_t count);

#ifdef __cplusplus
}
#endif

#endif
