/* Forwards a C call to the Go library, which is loaded on first use and again after a fork. */
#ifndef GRIDPRESS_FORWARD_H
#define GRIDPRESS_FORWARD_H

#include <fenv.h>
#include <stdatomic.h>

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

/* Saves and resets the host's floating-point environment, and returns the function's address,
 * or NULL with a message. The caller restores the environment in either case. */
GRIDPRESS_HIDDEN void *gridpress_enter(go_function *function, fenv_t *host);

#define GRIDPRESS_LIST(...) __VA_ARGS__

/* Defines gridpress_NAME(PARAMETERS) to call Go's gridpress_go_NAME(message, ARGUMENTS). */
#define GRIDPRESS_FORWARD(NAME, PARAMETERS, ARGUMENTS)                                                                 \
    gridpress_status gridpress_##NAME PARAMETERS {                                                                     \
        static go_function function = {.name = "gridpress_go_" #NAME};                                                 \
        fenv_t host_environment;                                                                                       \
        gridpress_status (*forward_to)(char *, GRIDPRESS_LIST PARAMETERS) =                                            \
            gridpress_enter(&function, &host_environment);                                                             \
        gridpress_status forwarded =                                                                                   \
            forward_to ? forward_to(gridpress_message(), GRIDPRESS_LIST ARGUMENTS) : GRIDPRESS_ERROR_OTHER;            \
        fesetenv(&host_environment);                                                                                   \
        return forwarded;                                                                                              \
    }

#endif
