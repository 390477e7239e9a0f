#include "gridpress/grib.h"
#include "forward.h"

GRIDPRESS_FORWARD(grib_attach, (const char *key, const gridpress_grib_source *source), (key, source))

GRIDPRESS_FORWARD(grib_scan, (const char *path, const char *filter, int partial, char **json),
                  (path, filter, partial, json))

GRIDPRESS_FORWARD(grib_datasets, (const char *path, const char *filter, char **json), (path, filter, json))

GRIDPRESS_FORWARD(grib_datasets_of,
                  (const char *const *paths, size_t count, const char *filter, int for_store, char **json),
                  (paths, count, filter, for_store, json))

GRIDPRESS_FORWARD(grib_keys, (const char *path, const char *address, char **json), (path, address, json))

GRIDPRESS_FORWARD(grib_values,
                  (const char *path, const char *address, gridpress_type type, void *values, size_t count, int threads),
                  (path, address, type, values, count, threads))

GRIDPRESS_FORWARD(grib_latlons,
                  (const char *path, const char *address, size_t first, double *lats, double *lons, size_t count),
                  (path, address, first, lats, lons, count))

GRIDPRESS_FORWARD(grib_sample,
                  (const char *path, const char *address, const double *lats, const double *lons, size_t count,
                   double *rows, double *columns, double *values),
                  (path, address, lats, lons, count, rows, columns, values))

GRIDPRESS_FORWARD(grib_turn_winds, (const char *path, const char *address, double *u, double *v, size_t count),
                  (path, address, u, v, count))
