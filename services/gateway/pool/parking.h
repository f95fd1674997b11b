/* parking.h: when idle workers are scaled to zero, and when they come back. Pure. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All that parking remembers. It is stored in the Deployment, so it outlives the gateway. */
typedef struct {
    uint32_t running; /* The replica count. */
    uint32_t kept;    /* The count to come back to, or 0. */
} bn_replicas;

typedef struct {
    bool busy;
    double idle_s; /* Since there was last work, or somebody changed the replica count. */
    double park_after_s;
} bn_activity;

bool bn_parking_is_parked(bn_replicas replicas);
uint32_t bn_parking_requested(bn_replicas replicas);
/* What the Deployment should hold now. Mostly that is what it holds already. */
bn_replicas bn_parking_decide(bn_replicas replicas, bn_activity activity);
