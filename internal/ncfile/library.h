/* The libraries are loaded at run time, so that one build serves any version and needs no headers. */
#include <stddef.h>
#include <stdint.h>

enum { NCFILE_MAX_ARGUMENTS = 8, NCFILE_MESSAGE_SIZE = 256 };

/* One call of a function whose arguments are all integers or pointers. */
typedef struct {
    uintptr_t function;
    uintptr_t arguments[NCFILE_MAX_ARGUMENTS];
    int wide;                          /* the result has 64 bits, not 32 */
    char message[NCFILE_MESSAGE_SIZE]; /* HDF5's reason, after a negative result */
} ncfile_request;

/* Opens libnetcdf or a library that it needs. On failure it returns NULL and copies the loader's reason to message. */
void *ncfile_open_library(const char *path, char *message, size_t size);
/* Finds the functions that ncfile_call itself needs. It returns 0 if the library has no HDF5 behind it. */
int ncfile_start(void *library);
int64_t ncfile_call(ncfile_request *request);
/* Returns the processor time of the thread that is inside a call, or 0 if none is. */
int64_t ncfile_caller_nanoseconds(void);

/* These return what HDF5 takes in H5Zregister: the gridpress filter, and a mended copy of netCDF's Blosc plugin. */
const void *ncfile_filter_class(int id);
const void *ncfile_mended_blosc_class(void *plugin);

/* These return the callbacks for H5Literate and H5Aiterate2, and for H5Dchunk_iter. */
const void *ncfile_name_visitor(void);
const void *ncfile_chunk_visitor(void);
