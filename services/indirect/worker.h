/* worker.h: the worker's poll loop. Agendas and jobs go to one runner in the order in which they
 * came, so a job always finds its view loaded; what the runner made of them is delivered. */
#pragma once

#include "shared/wire/address.h"

typedef struct {
    bn_address direct;
    const char *name;
    uint32_t threads;
    uint64_t memory_bytes;
} bn_worker_config;

/* Works until `stop_fd` is readable. Closing the connections then hands back every job. */
void bn_worker_run(const bn_worker_config *config, int stop_fd);
