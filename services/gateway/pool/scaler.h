/* scaler.h: the resource request: how many workers are asked for, of Kubernetes or of `bounce`.
 * Threads: any call, from any thread. */
#pragma once

#include <stdint.h>

#include "shared/base/error.h"

typedef struct bn_scaler bn_scaler;

/* With neither a deployment nor a supervisor, workers are started by hand and requests fail. */
typedef struct {
    const char *deployment; /* In the pod's namespace, or NULL. Its replica count is the truth. */
    const char *config_map; /* With the chart's count for it, or NULL. */
    int supervisor_fd;      /* See supervisor.proto, or -1. */
    uint32_t workers;       /* How many the supervisor runs at the start. */
    uint32_t max_workers;
    double park_after_s; /* Scale to zero after this long with nothing to render. 0 is never. */
    void (*changed)(void *context); /* Called from any thread, with no lock held. */
    void *context;
} bn_scaler_config;

typedef struct {
    bool adjustable;
    uint32_t requested; /* While parked, the count to come back to. */
    uint32_t max;
    bool parked;
    bn_error problem; /* Empty, or why the cluster cannot be asked. */
} bn_scaling;

bn_scaler *bn_scaler_create(const bn_scaler_config *config, bn_error *err);
bn_scaling bn_scaler_read(bn_scaler *scaler); /* Never blocks. */
/* `workers` is at most the maximum. May block for a few seconds. */
bool bn_scaler_request(bn_scaler *scaler, uint32_t workers, bn_error *err);
/* Says whether there is anything to render. Never blocks. */
void bn_scaler_set_busy(bn_scaler *scaler, bool busy);
void bn_scaler_destroy(bn_scaler *scaler); /* Accepts NULL. */
