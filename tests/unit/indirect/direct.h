/* direct.h: the direct process's real farm, on a thread, as the state of a group of tests. */
#pragma once

#include <pthread.h>

#include "services/direct/farm/farm.h"

typedef struct {
    bn_rig rig;
    bn_farm farm;
    uint64_t session; /* Of a worker that has joined. */
    pthread_t thread;
    atomic_bool stopping;
} direct;

int start_direct(void **state);
int stop_direct(void **state);
