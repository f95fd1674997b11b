/* local_executor.h: what the direct process traces itself: all guides, the paths that a view is
 * learned from, and jobs as a worker would.
 * Threads: the poll loop's. It must outlive the context's runners. */
#pragma once

#include "services/direct/workspace/workspaces.h"

typedef struct {
    bn_direct_context *context;
    bn_executor executor;
    uint64_t leases;
    GQueue calls; /* That are on the runner. */
} bn_local_executor;

void bn_local_executor_join(bn_local_executor *local, bn_direct_context *context);
/* Stops what has become void, and gives the tracing runner more work if it has room. */
void bn_local_executor_deal(bn_local_executor *local, bn_open_work *work, double now_s);
