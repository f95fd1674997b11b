/* deadline.h: timed waits that setting the date does not disturb. */
#pragma once

#include <math.h>
#include <pthread.h>

#include "shared/base/clock.h"

/* On CLOCK_MONOTONIC. */
static inline struct timespec bn_deadline_in(double seconds) {
    double at_s = bn_now_s() + seconds;
    return (struct timespec){(time_t)at_s, (long)(1e9 * (at_s - floor(at_s)))};
}

static inline void bn_wait_at_most(pthread_cond_t *condition, pthread_mutex_t *lock,
                                   double seconds) {
    struct timespec deadline = bn_deadline_in(seconds);
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &deadline);
}
