/* locked.h: holding a mutex to the end of a block, so that no return leaves it locked.
 * docs/architecture.md gives the order in which the gateway's locks are taken. */
#pragma once

#include <pthread.h>

typedef pthread_mutex_t *bn_held_mutex;

static inline bn_held_mutex bn_locked_enter(pthread_mutex_t *mutex) {
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void bn_locked_leave(const bn_held_mutex *mutex) { pthread_mutex_unlock(*mutex); }

/* At most one in a block. */
#define BN_LOCKED(mutex)                                                                           \
    bn_held_mutex bn_held __attribute__((cleanup(bn_locked_leave), unused)) = bn_locked_enter(mutex)
