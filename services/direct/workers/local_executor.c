#include "services/direct/workers/local_executor.h"

#include <stdlib.h>

#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/render/trace.h"

typedef struct {
    bn_async_call async;
    bn_local_executor *local;
    bn_accumulation *accumulation;
    bool traced;
    /* The rest is for a job. */
    uint64_t lease;
    bn_job job;
    float *sums;
    double traced_s;
} tracing;

void bn_local_executor_join(bn_local_executor *local, bn_direct_context *context) {
    *local = (bn_local_executor){.context = context};
    bn_scheduler_join(&context->scheduler, &local->executor, false, context->config.threads);
}

static void trace_guides(bn_async_call *async, bn_pool *pool) {
    tracing *t = (tracing *)async;
    bn_film_page_in(t->accumulation->film, pool,
                    &async->cancel); /* Or the poll loop would wait for it. */
    t->traced = bn_trace_guides(t->accumulation->prepared, pool, t->accumulation->spec,
                                &async->cancel, t->accumulation->guides);
}

static void finish_guides(bn_async_call *async) {
    tracing *t = (tracing *)async;
    t->accumulation->guides_state = t->traced ? BN_GUIDES_READY : BN_GUIDES_WANTED;
    t->local->tracing_guides = false;
    bn_accumulation_release(t->accumulation);
    free(t);
}

static void trace_job(bn_async_call *async, bn_pool *pool) {
    tracing *t = (tracing *)async;
    double start_s = bn_now_s();
    t->sums = bn_resize(NULL, bn_job_floats(&t->job), sizeof *t->sums);
    t->traced = bn_trace_job(t->accumulation->prepared, pool, t->accumulation->spec, &t->job,
                             &async->cancel, t->sums);
    t->traced_s = bn_now_s() - start_s;
}

static void finish_job(bn_async_call *async) {
    tracing *t = (tracing *)async;
    bn_scheduler *scheduler = &t->local->context->scheduler;
    bn_lease *lease = bn_executor_find(&t->local->executor, t->lease);
    if (t->traced)
        bn_accumulation_settle(scheduler, &t->local->executor, lease, t->sums,
                               (bn_timing){t->traced_s, INFINITY}, bn_now_s());
    else
        bn_scheduler_give_back(scheduler, lease);
    bn_accumulation_release(t->accumulation);
    free(t->sums);
    free(t);
}

static void submit(bn_local_executor *local, bn_accumulation *accumulation, const bn_lease *lease) {
    tracing *t = bn_alloc(1, sizeof *t);
    *t = (tracing){{lease ? trace_job : trace_guides, lease ? finish_job : finish_guides},
                   local,
                   bn_accumulation_retain(accumulation)};
    if (lease) {
        t->lease = lease->id;
        t->job = lease->queued.job;
    }
    bn_runner_submit(local->context->tracer, &t->async);
}

/* A draft's guides are brief, so its first job may queue behind them. */
static bool deal_from(bn_local_executor *local, bn_accumulation *accumulation, double now_s) {
    if (accumulation->guides_state == BN_GUIDES_WANTED && !local->tracing_guides) {
        accumulation->guides_state = BN_GUIDES_TRACING;
        local->tracing_guides = true;
        submit(local, accumulation, NULL);
        return true;
    }
    if (local->tracing_guides &&
        (!accumulation->queue.plan.draft || bn_executor_load(&local->executor) > 0))
        return false;
    const bn_lease *lease = bn_scheduler_deal(&local->context->scheduler, &local->executor,
                                              &accumulation->queue, ++local->leases, now_s);
    if (lease) submit(local, accumulation, lease);
    return lease != NULL;
}

void bn_local_executor_deal(bn_local_executor *local, bn_accumulation *const *accumulations,
                            size_t count, double now_s) {
    for (size_t i = 0; i < count; i++)
        while (deal_from(local, accumulations[i], now_s)) continue;
}
