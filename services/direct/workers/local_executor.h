/* local_executor.h: what the direct process traces itself: all guides, and jobs as a worker takes
 * them. Threads: the poll loop's. It must outlive the context's runners. */
#pragma once

#include "services/direct/accumulate/accumulation.h"
#include "services/direct/base/context.h"

typedef struct {
    bn_direct_context *context;
    bn_executor executor;
    uint64_t leases;
    bool tracing_guides; /* Guides are being traced. */
} bn_local_executor;

void bn_local_executor_join(bn_local_executor *local, bn_direct_context *context);
/* Gives the context's tracer work from the accumulations, most urgent first, if it has room. */
void bn_local_executor_deal(bn_local_executor *local, bn_accumulation *const *accumulations,
                            size_t count, double now_s);
