/* Sets the host's floating-point environment aside: traps would abort the process, and
 * flush-to-zero or another rounding mode would change bits. */
#ifndef GRIDPRESS_ENVIRONMENT_H
#define GRIDPRESS_ENVIRONMENT_H

#ifdef __x86_64__
#include <xmmintrin.h>

/* Go uses only SSE here, and fenv.h spends most of its time on the x87's state. */
typedef unsigned float_environment;

static inline float_environment reset_float_environment(void) {
    float_environment host = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK);
    return host;
}

static inline void restore_float_environment(float_environment host) { _mm_setcsr(host); }
#else
#include <fenv.h>

typedef fenv_t float_environment;

static inline float_environment reset_float_environment(void) {
    float_environment host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    return host;
}

static inline void restore_float_environment(float_environment host) { fesetenv(&host); }
#endif

#endif
