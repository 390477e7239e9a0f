/* What loader.c asks of each system: runtime.c in the posix or the windows folder. */
#ifndef GRIDPRESS_RUNTIME_H
#define GRIDPRESS_RUNTIME_H

#include "forward.h"

/* Tells this process's Go runtime from those of its ancestors. It starts at 1, and changes only in a newly forked
 * child, while that has one thread. */
GRIDPRESS_HIDDEN extern unsigned gridpress_generation;

/* Returns the Go library, which it loads if this process has none yet, or NULL with a message. */
GRIDPRESS_HIDDEN void *gridpress_go_library(void);

#endif
