/* Tells whether memory can be had under ulimit -v and ulimit -d. The loader asks before it starts Go, and Go asks
 * before a large job, because Go ends the whole process when the system refuses it memory. */
#ifndef GRIDPRESS_MEMORY_LIMITS_H
#define GRIDPRESS_MEMORY_LIMITS_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "../message.h"

static inline rlim_t current_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

static inline bool memory_is_limited(void) {
    return current_limit(RLIMIT_AS) != RLIM_INFINITY || current_limit(RLIMIT_DATA) != RLIM_INFINITY;
}

/* Trying is more exact than working out what the kernel counts against each limit. No page is touched. */
static inline bool fits_limit(int resource, size_t size, int protection) {
    if (current_limit(resource) == RLIM_INFINITY) {
        return true;
    }
    void *mapped = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    return mapped != MAP_FAILED && munmap(mapped, size) == 0;
}

/* Tells whether the process may take so much more address space, and write to so much of it.
 * If not, the message names the limit. */
static inline bool has_memory_for(size_t address_space, size_t writable, char *message) {
    if (!fits_limit(RLIMIT_AS, address_space, PROT_NONE)) {
        snprintf(message, GRIDPRESS_MESSAGE_SIZE,
                 "gridpress needs %zu MiB more address space, but the process is limited to %llu MiB in all: "
                 "raise the limit (ulimit -v)",
                 address_space >> 20, (unsigned long long)current_limit(RLIMIT_AS) >> 20);
        return false;
    }
    if (!fits_limit(RLIMIT_DATA, writable, PROT_READ | PROT_WRITE)) {
        snprintf(message, GRIDPRESS_MESSAGE_SIZE,
                 "gridpress needs %zu MiB more memory, but the process's data is limited to %llu MiB in all: "
                 "raise the limit (ulimit -d)",
                 writable >> 20, (unsigned long long)current_limit(RLIMIT_DATA) >> 20);
        return false;
    }
    return true;
}

#endif
