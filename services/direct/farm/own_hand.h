/* own_hand.h: what the direct process traces itself: all guides, and jobs as a worker takes them.
 * Threads: the poll loop's. It must outlive the rig's runners. */
#pragma once

#include "services/direct/rig.h"
#include "services/direct/workspace/take.h"

typedef struct {
    bn_rig *rig;
    bn_hand hand;
    uint64_t leases;
    bool surveying; /* Guides are being traced. */
} bn_own_hand;

void bn_own_hand_join(bn_own_hand *own, bn_rig *rig);
/* Gives the rig's tracer work from the takes, most urgent first, if it has room. */
void bn_own_hand_deal(bn_own_hand *own, bn_take *const *takes, size_t count, double now_s);
