/* Loads the Go library. A Go runtime does not survive fork, because its threads are gone, so a
 * child whose ancestor had one loads a private copy of the library and starts a fresh runtime. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#endif

#include "beside.h"
#include "process_limits.h"
#include "runtime.h"

#define SAY(...) snprintf(gridpress_message(), GRIDPRESS_MESSAGE_SIZE, __VA_ARGS__)

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
static library_path go_path;
static void *go_library; /* this process's own runtime, or NULL */

static void lock(void) { pthread_mutex_lock(&loading); }

static void unlock(void) { pthread_mutex_unlock(&loading); }

static void forget_runtime(void) {
    if (go_library) {
        go_library = NULL;
        gridpress_generation++;
    }
    unlock();
}

/* The path is settled now, before the host can change its working directory. */
__attribute__((constructor)) static void start(void) {
    path_beside(go_path, GRIDPRESS_GO_LIBRARY);
    pthread_atfork(lock, unlock, forget_runtime);
}

static void *open_path(const char *path) {
    void *library = open_library(path);
    if (!library) {
        SAY("cannot load gridpress: %s", library_error());
    }
    return library;
}

#ifdef __linux__
/* Writing past the limit on a file's size ends the process, even if the file is only in memory. */
static bool may_write_a_copy(void) {
    struct stat library;
    struct rlimit limit;
    if (stat(go_path, &library) != 0 || getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
        (rlim_t)library.st_size < limit.rlim_cur) {
        return true;
    }
    SAY("gridpress needs a copy of its library (%lld KiB) after a fork, but files are limited to %llu KiB: "
        "raise the limit (ulimit -f), or start the process with spawn",
        (long long)library.st_size >> 10, (unsigned long long)limit.rlim_cur >> 10);
    return false;
}

static bool copy_file(int to, const char *path) {
    int from = open(path, O_RDONLY | O_CLOEXEC);
    if (from < 0) {
        return false;
    }
    ssize_t sent;
    do {
        sent = sendfile(to, from, NULL, 1 << 30);
    } while (sent > 0 || (sent < 0 && errno == EINTR));
    close(from);
    return sent == 0;
}

/* dlopen knows libraries by name, and an ancestor may have had the same descriptor,
 * so each generation spells the path with one more slash. */
static void *open_descriptor(int descriptor) {
    enum { NUMBER_LENGTH = 16 };
    library_path name = "/proc/self/fd";
    size_t length = strlen(name);
    for (unsigned i = 1; i < gridpress_generation && length < sizeof name - NUMBER_LENGTH; i++) {
        name[length++] = '/';
    }
    snprintf(name + length, sizeof name - length, "%d", descriptor);
    return open_path(name);
}

static void *open_copy(void) {
    if (!may_write_a_copy()) {
        return NULL;
    }
    void *library = NULL;
    int copy = memfd_create("gridpress", MFD_CLOEXEC);
    if (copy >= 0 && copy_file(copy, go_path)) {
        library = open_descriptor(copy);
    } else {
        SAY("cannot load gridpress again after fork: %.1024s: %s", go_path, strerror(errno));
    }
    if (copy >= 0) {
        close(copy);
    }
    return library;
}
#else
static void *open_copy(void) {
    SAY("gridpress cannot run in a forked child on this system: start it with spawn");
    return NULL;
}
#endif

static void *start_runtime(void) {
    int cores = gridpress_cores_within_limits(gridpress_message());
    if (cores == 0) {
        return NULL;
    }
    void *library = gridpress_generation > 1 ? open_copy() : open_path(go_path);
    void (*start_go)(int) = library ? find_symbol(library, "gridpress_go_start") : NULL;
    if (start_go) {
        start_go(cores);
    }
    return library;
}

void *gridpress_go_library(void) {
    lock();
    if (!go_library) {
        go_library = start_runtime();
    }
    void *library = go_library;
    unlock();
    return library;
}
