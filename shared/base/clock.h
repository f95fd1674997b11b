/* clock.h: time, for the code at the edges. Decisions take it as an argument instead. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline double bn_clock_s(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Monotonic. */
static inline double bn_now_s(void) { return bn_clock_s(CLOCK_MONOTONIC); }
static inline uint64_t bn_now_ms(void) { return (uint64_t)(1e3 * bn_now_s()); }
/* Used by all the threads of this process. */
static inline double bn_cpu_s(void) { return bn_clock_s(CLOCK_PROCESS_CPUTIME_ID); }
