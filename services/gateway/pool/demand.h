/* demand.h: the workers that were asked for, against those that came. It keeps the workspace's
 * sample target in step with the request, whoever made it.
 * Threads: any call, from any thread. */
#pragma once

#include "services/gateway/pool/scaler.h"
#include "services/gateway/workspace/workspace.h"

typedef struct bn_demand bn_demand;

/* Without a scaler, `scale.requested` is the number connected. */
typedef struct {
    bn_scaling scale; /* Its problem also says when workers stay away. */
    uint32_t connected;
} bn_workers;

/* Ignores the config's callback. */
bn_demand *bn_demand_create(bn_scaler_config config, bn_workspace *workspace, bn_error *err);
void bn_demand_destroy(bn_demand *demand); /* Accepts NULL. */

bn_workers bn_demand_read(bn_demand *demand);
/* May block for a few seconds. */
bool bn_demand_request(bn_demand *demand, uint32_t workers, bn_error *err);
/* `busy`: there is something to render. */
void bn_demand_observe(bn_demand *demand, uint32_t connected, bool busy);
