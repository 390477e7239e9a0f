/* The library inside a host that has threads, forks, or has changed its floating-point environment. */
#include <fenv.h>
#include <pthread.h>
#ifdef __linux__
#include <sys/wait.h>
#include <unistd.h>
#endif
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "test.h"

static void *round_trips(void *unused) {
    const char *levels[] = {NULL, "fast", "default"};
    for (int i = 0; i < 3; i++) {
        buffer stream = round_trip(on_lattice, &(gridpress_options){.level = levels[i], .threads = i});
        CHECK(stream.size < sizeof on_lattice / 3);
        free(stream.bytes);
    }
    return unused;
}

/* This runs first, so that the Go runtime also starts in the hostile environment. */
void test_floating_point_environment(void) {
    fenv_t normal;
    fegetenv(&normal);
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
#ifdef __GLIBC__
    feenableexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO | FE_UNDERFLOW);
#endif
#ifdef __x86_64__
    unsigned flushing = _mm_getcsr() | 0x8040; /* flush to zero, and denormals are zero */
    _mm_setcsr(flushing);
#endif
    buffer hostile = round_trip(awkward, &(gridpress_options){.threads = 2});
#ifdef __x86_64__
    CHECK(_mm_getcsr() == flushing);
#endif
    CHECK(fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT));
    fesetenv(&normal);

    buffer usual = round_trip(awkward, NULL);
    CHECK(equal(hostile, usual));
    free(hostile.bytes);
    free(usual.bytes);
}

#ifdef __linux__
/* Forks a line of descendants, each of which codes after its parent has. */
void test_fork(int generations) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        alarm(120); /* an inherited runtime would hang */
        round_trips(NULL);
        if (generations > 1) {
            test_fork(generations - 1);
        }
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}
#endif

void test_threads(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        CHECK(pthread_create(&threads[i], NULL, round_trips, NULL) == 0);
    }
    for (int i = 0; i < 4; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
}
