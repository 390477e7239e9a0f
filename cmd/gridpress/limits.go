package main

/*
#cgo CFLAGS: -D_GNU_SOURCE -I${SRCDIR}/../../capi/loader -I${SRCDIR}/../../include
#include "posix/process_limits.c"
#ifdef __GLIBC__
#include <malloc.h>
#endif

// Go's runtime ends with a dump of its stacks when a limit refuses it memory or a thread. A constructor runs before the
// runtime starts, so it can name the limit instead.
__attribute__((constructor)) static void check_limits(void) {
#ifdef __GLIBC__
	// Otherwise glibc reserves 64 MiB of address space for each thread.
	if (memory_is_limited()) {
		mallopt(M_ARENA_MAX, 1);
	}
#endif
	char message[GRIDPRESS_MESSAGE_SIZE];
	if (gridpress_cores_within_limits(message) == 0) {
		fprintf(stderr, "%s\n", message);
		_exit(EXIT_FAILURE);
	}
}
*/
import "C"
