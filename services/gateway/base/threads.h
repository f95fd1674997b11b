/* threads.h: a group of short-lived threads, which can be waited for together. */
#pragma once

#include <pthread.h>
#include <stdint.h>

#include "shared/base/error.h"

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    uint32_t running;
} bn_threads;

#define BN_THREADS_INITIALIZER                                                                     \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER }

bool bn_threads_start(bn_threads *threads, void (*run)(void *context), void *context,
                      bn_error *err);
void bn_threads_wait(bn_threads *threads);
