/* pool.h: a parallel for loop.
 * Threads: one bn_pool_run at a time on a pool, and none from inside a task. An idle pool sleeps.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct bn_pool bn_pool;

/* `thread` is below bn_pool_threads, and no two running tasks have the same one. */
typedef void bn_task(void *context, size_t index, uint32_t thread);

/* `threads` counts the caller of bn_pool_run, so 1 starts none. */
bn_pool *bn_pool_create(uint32_t threads);
uint32_t bn_pool_threads(const bn_pool *pool);
/* Calls `task` once for each index below `count`, and returns when all calls have. */
void bn_pool_run(bn_pool *pool, size_t count, bn_task *task, void *context);
void bn_pool_destroy(bn_pool *pool); /* Accepts NULL. */
