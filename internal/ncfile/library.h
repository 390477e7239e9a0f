/* The libraries are loaded at run time, so that one build serves any version and needs no headers. */
#include <stddef.h>
#include <stdint.h>

enum { NCFILE_MAX_ARGUMENTS = 8, NCFILE_MESSAGE_SIZE = 256 };

/* One call of a function whose arguments are all integers or pointers. */
typedef struct {
    uintptr_t function, arguments[NCFILE_MAX_ARGUMENTS];
    int wide;                          /* the result has 64 bits, not 32 */
    char message[NCFILE_MESSAGE_SIZE]; /* HDF5's reason, after a negative result */
} ncfile_request;

int64_t ncfile_call(ncfile_request *request);
/* The processor time of the thread that is inside a call, or 0 if none is. */
int64_t ncfile_caller_nanoseconds(void);
int ncfile_start(void *library);
const void *ncfile_filter_class(int id);
const void *ncfile_visitor(void);
