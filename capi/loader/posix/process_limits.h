#ifndef GRIDPRESS_PROCESS_LIMITS_H
#define GRIDPRESS_PROCESS_LIMITS_H

#include "forward.h"

/* Returns how many cores a Go runtime can use within the process's limits on memory, threads and open files.
 * If it cannot start at all, the result is 0 and the message names the limit. */
GRIDPRESS_HIDDEN int gridpress_cores_within_limits(char *message);

#endif
