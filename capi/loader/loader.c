/* Loads the Go library. A Go runtime does not survive fork, because its threads are gone, so a
 * child whose ancestor had one loads a private copy of the library and starts a fresh runtime. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/mman.h>
#include <sys/sendfile.h>
#endif

#include "beside.h"
#include "forward.h"

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
static char go_path[PATH_MAX];
static void *go_library;        /* this process's own runtime, or NULL */
static unsigned dead_runtimes;  /* how many were inherited from ancestors */
static unsigned generation = 1; /* changes only in a new child, while it has one thread */
static _Thread_local char message[GRIDPRESS_MESSAGE_SIZE];

char *gridpress_message(void) { return message; }

const char *gridpress_last_error(void) { return message; }

void gridpress_free(void *text) { free(text); }

static void lock(void) { pthread_mutex_lock(&loading); }

static void unlock(void) { pthread_mutex_unlock(&loading); }

static void forget_runtime(void) {
    if (go_library) {
        go_library = NULL;
        dead_runtimes++;
        generation++;
    }
    unlock();
}

/* The path is settled now, before the host can change its working directory. */
__attribute__((constructor)) static void start(void) {
    path_beside(go_path, GRIDPRESS_GO_LIBRARY);
    pthread_atfork(lock, unlock, forget_runtime);
}

static void *open_library(const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(message, sizeof message, "cannot load gridpress: %s", dlerror());
    }
    return library;
}

#ifdef __linux__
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

static void *open_copy(void) {
    void *library = NULL;
    int copy = memfd_create("gridpress", MFD_CLOEXEC);
    if (copy >= 0 && copy_file(copy, go_path)) {
        /* dlopen knows libraries by name, and an ancestor may have had the same descriptor,
         * so each generation spells the path with one more slash. */
        char name[PATH_MAX] = "/proc/self/fd";
        size_t length = strlen(name);
        for (unsigned i = 0; i < dead_runtimes && length < sizeof name - 16; i++) {
            name[length++] = '/';
        }
        snprintf(name + length, sizeof name - length, "%d", copy);
        library = open_library(name);
    } else {
        snprintf(message, sizeof message, "cannot load gridpress again after fork: %.1024s: %s", go_path,
                 strerror(errno));
    }
    if (copy >= 0) {
        close(copy);
    }
    return library;
}
#else
static void *open_copy(void) {
    snprintf(message, sizeof message, "gridpress cannot run in a forked child on this system: start it with spawn");
    return NULL;
}
#endif

static void *look_up(go_function *function) {
    void *address = NULL;
    lock();
    if (!go_library) {
        go_library = dead_runtimes ? open_copy() : open_library(go_path);
    }
    if (go_library) {
        address = dlsym(go_library, function->name);
        if (!address) {
            snprintf(message, sizeof message, "gridpress's libraries are of different versions: %s", dlerror());
        }
    }
    if (address) {
        function->address = address;
        function->generation = generation;
    }
    unlock();
    return address;
}

void *gridpress_find(go_function *function) {
    return function->generation == generation ? function->address : look_up(function);
}
