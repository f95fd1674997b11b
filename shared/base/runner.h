/* runner.h: takes slow work off a poll loop. Calls run one at a time, in order, on a thread that
 * has a pool of its own, and then come back to the loop.
 * Threads: every call here is the loop's. From submit to finish, a call's data is the runner's.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "shared/base/pool.h"

/* The first member of a struct that holds the call's inputs and outputs. */
typedef struct bn_async_call bn_async_call;
struct bn_async_call {
    void (*run)(bn_async_call *, bn_pool *); /* On the runner. Skipped if already cancelled. */
    void (*finish)(bn_async_call *);         /* On the loop, always. It frees the call. */
    atomic_bool cancel;
    bn_async_call *next;
};

typedef struct bn_runner bn_runner;

/* How its threads share a busy core: as any other, or giving way to the work that a person is
 * waiting for. The values are niceness. */
typedef enum { BN_RUNNER_PROMPT = 0, BN_RUNNER_YIELDING = 5 } bn_runner_manner;

/* `name` shows in top. `wake_fd` is an eventfd, signalled when there is something to collect. */
bn_runner *bn_runner_create(const char *name, uint32_t threads, bn_runner_manner manner,
                            int wake_fd);
void bn_runner_submit(bn_runner *runner, bn_async_call *async);
/* Finishes the calls that have run. */
void bn_runner_collect(bn_runner *runner);
/* Cancels every call that is queued or running. */
void bn_runner_cancel(bn_runner *runner);
/* Cancels and finishes every call. If one will not stop within half a second, as when Embree is
 * building, the process exits with 0 instead. */
void bn_runner_destroy(bn_runner *runner);
