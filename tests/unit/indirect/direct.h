/* direct.h: the direct process's real worker server, on a thread, as the state of a group of tests.
 */
#pragma once

#include <pthread.h>

#include "services/direct/workers/intake.h"
#include "services/indirect/blob_cache.h"

typedef struct {
    bn_direct_context context;
    bn_worker_server server;
    uint64_t session; /* Of a worker that has joined. */
    pthread_t thread;
    atomic_bool stopping;
} direct;

int start_direct(void **state);
int stop_direct(void **state);
/* An empty cache, with a connection of its own. */
bn_blob_cache *connect_cache(const direct *self, uint64_t max_bytes);
