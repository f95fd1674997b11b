#include "shared/base/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "shared/base/memory.h"

struct bn_pool {
    pthread_t *helpers;
    uint32_t helper_count;
    atomic_uint numbered; /* Helpers number themselves from 1; the caller is 0. */

    pthread_mutex_t lock;
    pthread_cond_t started, finished;
    bool stopping;
    uint32_t working; /* Helpers inside the loop. One that wakes late is not waited for. */

    bn_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
};

static void take_tasks(bn_pool *pool, uint32_t thread) {
    for (size_t index; (index = atomic_fetch_add(&pool->next, 1)) < pool->count;)
        pool->task(pool->context, index, thread);
}

static void *help(void *argument) {
    bn_pool *pool = argument;
    uint32_t thread = atomic_fetch_add(&pool->numbered, 1) + 1;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (atomic_load(&pool->next) >= pool->count) {
            pthread_cond_wait(&pool->started, &pool->lock);
            continue;
        }
        pool->working++;
        pthread_mutex_unlock(&pool->lock);
        take_tasks(pool, thread);
        pthread_mutex_lock(&pool->lock);
        if (--pool->working == 0) pthread_cond_signal(&pool->finished);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

bn_pool *bn_pool_create(uint32_t threads) {
    bn_pool *pool = bn_alloc(1, sizeof *pool);
    pool->helpers = bn_alloc(threads, sizeof *pool->helpers);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->started, NULL);
    pthread_cond_init(&pool->finished, NULL);
    /* Under a limit on processes the pool is merely smaller. */
    while (pool->helper_count + 1 < threads &&
           pthread_create(&pool->helpers[pool->helper_count], NULL, help, pool) == 0)
        pool->helper_count++;
    return pool;
}

uint32_t bn_pool_threads(const bn_pool *pool) { return pool->helper_count + 1; }

void bn_pool_run(bn_pool *pool, size_t count, bn_task *task, void *context) {
    pthread_mutex_lock(&pool->lock);
    pool->task = task;
    pool->context = context;
    pool->count = count;
    atomic_store(&pool->next, 0);
    if (count > 1) pthread_cond_broadcast(&pool->started);
    pthread_mutex_unlock(&pool->lock);

    take_tasks(pool, 0);

    pthread_mutex_lock(&pool->lock);
    while (pool->working > 0) pthread_cond_wait(&pool->finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void bn_pool_destroy(bn_pool *pool) {
    if (!pool) return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->started);
    pthread_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->helper_count; i++) pthread_join(pool->helpers[i], NULL);
    pthread_cond_destroy(&pool->finished);
    pthread_cond_destroy(&pool->started);
    pthread_mutex_destroy(&pool->lock);
    free(pool->helpers);
    free(pool);
}
