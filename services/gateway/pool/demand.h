/* demand.h: sizes the pool of workers to the sum of the requests, and follows whoever else sizes
 * it. A size from outside (--workers, kubectl) stands until a request changes. If at most one
 * workspace is awake then, it also becomes the *usual* request: that of this workspace, and of all
 * that have made none of their own.
 * Threads: any call, from any thread. */
#pragma once

#include "services/gateway/pool/scaler.h"
#include "services/gateway/workspace/registry.h"

typedef struct bn_demand bn_demand;

/* Without a scaler, `scale.requested` is the number connected. */
typedef struct {
    bn_scaling scale; /* Its problem also says when workers stay away. */
    uint32_t connected;
    uint32_t usual;
    bool is_unknown; /* The cluster has not yet told the pool's size. */
} bn_workers;

/* What the last run left, if it sized this same pool. Otherwise `is_known` is false. */
typedef struct {
    bool is_known;
    uint32_t size, usual;
} bn_last_pool;

/* Ignores the config's callback. It waits to learn the pool's size. */
bn_demand *bn_demand_create(bn_scaler_config config, bn_workspaces *workspaces, bn_last_pool last,
                            bn_error *err);
void bn_demand_destroy(bn_demand *demand); /* Accepts NULL. */

bn_workers bn_demand_read(bn_demand *demand);
/* Sets a workspace's own request. May block for a few seconds. */
bool bn_demand_request(bn_demand *demand, bn_workspace *workspace, uint32_t workers, bn_error *err);
/* The request of the stills that are being rendered. Those of a lone workspace share its own. */
void bn_demand_set_stills(bn_demand *demand, uint32_t workers);
/* `busy`: there is something to render. */
void bn_demand_observe(bn_demand *demand, uint32_t connected, bool busy);
