/* Forwards a C call to the Go library, which is loaded on first use and again after a fork. */
#ifndef GRIDPRESS_FORWARD_H
#define GRIDPRESS_FORWARD_H

#include <stdatomic.h>

#include "environment.h"
#include "gridpress.h"
#include "message.h"

#define GRIDPRESS_HIDDEN __attribute__((visibility("hidden")))

/* One Go function, looked up once in each process. */
typedef struct {
    const char *name;
    _Atomic(void *) address;
    atomic_uint generation; /* of the process that the address is good for; 0 at first */
} go_function;

/* This thread's buffer of GRIDPRESS_MESSAGE_SIZE bytes for gridpress_last_error. */
GRIDPRESS_HIDDEN char *gridpress_message(void);

/* Returns the function's address, or NULL with a message. */
GRIDPRESS_HIDDEN void *gridpress_find(go_function *function);

#define GRIDPRESS_LIST(...) __VA_ARGS__

/* Defines gridpress_NAME(PARAMETERS) to call Go's gridpress_go_NAME(message, ARGUMENTS). The
 * environment is reset before Go is loaded, because the runtime's threads inherit it. */
#define GRIDPRESS_FORWARD(NAME, PARAMETERS, ARGUMENTS)                                                                 \
    gridpress_status gridpress_##NAME PARAMETERS {                                                                     \
        static go_function function = {.name = "gridpress_go_" #NAME};                                                 \
        float_environment host = reset_float_environment();                                                            \
        gridpress_status (*forward_to)(char *, GRIDPRESS_LIST PARAMETERS) = gridpress_find(&function);                 \
        gridpress_status forwarded =                                                                                   \
            forward_to ? forward_to(gridpress_message(), GRIDPRESS_LIST ARGUMENTS) : GRIDPRESS_ERROR_OTHER;            \
        restore_float_environment(host);                                                                               \
        return forwarded;                                                                                              \
    }

#endif
