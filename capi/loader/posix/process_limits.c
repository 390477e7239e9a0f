/* A Go runtime ends the process when it is refused memory, a thread or a descriptor, and a library must never do that
 * to its host. So everything that the runtime will ask for is tried here first. */
#include "process_limits.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "memory_limits.h"

#define MIB ((size_t)1 << 20)

/* What the runtime maps when it starts: the tables of its page allocator, its first arena and the library itself.
 * It touches only a few megabytes of this. */
#define RUNTIME_ADDRESS_SPACE (1280 * MIB)
#define RUNTIME_WRITABLE (112 * MIB)

/* glibc reserves a malloc arena for each new thread, beside its stack. */
#define ARENA_ADDRESS_SPACE (64 * MIB)

enum {
    /* The runtime keeps these beside one thread a core: its monitor, and threads that wait in system calls. */
    SERVICE_THREADS = 5,
    /* Two are for the poller that serves timers, and two for reading a container's share of the processors. */
    RUNTIME_DESCRIPTORS = 4,
    TRIAL_STACK_SIZE = 256 << 10,
};

static int usable_cores(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return CPU_COUNT(&allowed);
    }
#endif
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

/* Go's threads get the default stack, which follows ulimit -s. */
static size_t default_stack_size(void) {
    pthread_attr_t defaults;
    size_t size = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &size);
    pthread_attr_destroy(&defaults);
    return size;
}

static bool has_memory_for_threads(int threads, char *message) {
    size_t stacks = (size_t)threads * default_stack_size();
    size_t arenas = (size_t)threads * ARENA_ADDRESS_SPACE;
    return has_memory_for(RUNTIME_ADDRESS_SPACE + stacks + arenas, RUNTIME_WRITABLE + stacks, message);
}

/* Further cores may take a quarter of the memory that is left, so that the rest remains for data. */
static int cores_within_memory(int cores, char *message) {
    enum { SHARE = 4 };
    while (cores > 0 && !has_memory_for_threads(SERVICE_THREADS + 1 + SHARE * (cores - 1), message)) {
        cores /= 2;
    }
    return cores;
}

static void *wait_at(void *gate) {
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/* Returns how many of the wanted threads can run at once. The limit counts all of a user's processes, or all in a
 * container, so there is no way to know but to start them. */
static int count_spare_threads(int wanted) {
    pthread_t threads[wanted];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, TRIAL_STACK_SIZE);

    int started = 0;
    int failure = 0;
    pthread_mutex_lock(&gate);
    while (started < wanted && !failure) {
        failure = pthread_create(&threads[started], &small, wait_at, &gate);
        started += !failure;
    }
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
    pthread_attr_destroy(&small);
    /* Any other failure is about the small stack, which a host's thread-local data may not fit. */
    return failure == EAGAIN ? started : wanted;
}

/* Under a limit, half of the spare threads are left to the host. */
static int cores_within_threads(int cores, char *message) {
    int spare = count_spare_threads(SERVICE_THREADS + cores);
    if (spare == SERVICE_THREADS + cores) {
        return cores;
    }
    if (spare > SERVICE_THREADS) {
        return (spare - SERVICE_THREADS + 1) / 2;
    }
    snprintf(message, GRIDPRESS_MESSAGE_SIZE,
             "gridpress needs %d threads, but only %d more can be started: "
             "raise the limit on processes (ulimit -u, or the container's pids.max)",
             SERVICE_THREADS + 1, spare);
    return 0;
}

static bool has_descriptors(char *message) {
    int descriptors[RUNTIME_DESCRIPTORS];
    int opened = 0;
    while (opened < RUNTIME_DESCRIPTORS && pipe(&descriptors[opened]) == 0) {
        opened += 2;
    }
    for (int i = 0; i < opened; i++) {
        close(descriptors[i]);
    }
    if (opened < RUNTIME_DESCRIPTORS) {
        snprintf(message, GRIDPRESS_MESSAGE_SIZE,
                 "gridpress needs %d file descriptors, but too many files are open: raise the limit (ulimit -n)",
                 RUNTIME_DESCRIPTORS);
    }
    return opened == RUNTIME_DESCRIPTORS;
}

int gridpress_cores_within_limits(char *message) {
    int cores = cores_within_memory(usable_cores(), message);
    if (cores == 0 || !has_descriptors(message)) {
        return 0;
    }
    return cores_within_threads(cores, message);
}
