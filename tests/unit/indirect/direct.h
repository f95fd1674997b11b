/* direct.h: the direct process's real worker server, on a thread, as the state of a group of tests.
 */
#pragma once

#include <pthread.h>

#include "services/direct/workers/intake.h"

typedef struct {
    bn_direct_context context;
    bn_worker_server server;
    uint64_t session; /* Of a worker that has joined. */
    pthread_t thread;
    atomic_bool stopping;
} direct;

int start_direct(void **state);
int stop_direct(void **state);
