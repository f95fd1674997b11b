/* locked.h: holding a mutex to the end of a block, so that no return leaves it locked.
 * docs/architecture.md gives the order in which the gateway's locks are taken. */
#pragma once

#include <pthread.h>

static inline pthread_mutex_t *bn_locked_enter(pthread_mutex_t *mutex) {
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void bn_locked_leave(pthread_mutex_t **mutex) { pthread_mutex_unlock(*mutex); }

/* At most one in a block. */
#define BN_LOCKED(mutex)                                                                           \
    __attribute__((cleanup(bn_locked_leave), unused)) pthread_mutex_t *bn_held_mutex =             \
        bn_locked_enter(mutex)
