#include "services/direct/workers/local_executor.h"

#include <stdlib.h>

#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/render/trace.h"

/* Guides are traced a few rows at a time, so that a large picture's hold up no other's draft. */
enum { GUIDE_PIXELS_A_THREAD = 1 << 18 }; /* In a call as long as a usual job. */

typedef struct {
    bn_async_call async;
    bn_local_executor *local;
    bn_accumulation *accumulation;
    bool is_long; /* It was cut while no camera moved. */
    bool traced;
    double traced_s;

    bn_bytes learned;
    uint32_t first_row, end_row; /* For guides. */
    uint64_t lease;              /* For a job, like the rest. */
    bn_job job;
    float *sums;
} trace_call;

void bn_local_executor_join(bn_local_executor *local, bn_direct_context *context) {
    *local = (bn_local_executor){.context = context};
    bn_scheduler_join(&context->scheduler, &local->executor, false, context->config.threads);
}

static trace_call *make_call(bn_local_executor *local, bn_accumulation *accumulation) {
    trace_call *call = bn_alloc(1, sizeof *call);
    const bn_pass_queue *queue = &accumulation->queue;
    *call = (trace_call){.local = local,
                         .accumulation = bn_accumulation_retain(accumulation),
                         .is_long = !queue->plan.draft && !queue->target.longest_job_s};
    g_queue_push_tail(&local->calls, call);
    return call;
}

static void end_call(trace_call *call) {
    g_queue_remove(&call->local->calls, call);
    bn_accumulation_release(call->accumulation);
    free(call->sums);
    free(call);
}

/* For a call that has no lease. */
static void charge(const trace_call *call) {
    bn_share *share = call->accumulation->queue.share;
    if (share)
        bn_share_settle(share, BN_LOCAL_THREADS, 0, call->traced_s * call->local->executor.threads);
}

static void trace_guides(bn_async_call *async, bn_pool *pool) {
    trace_call *call = (trace_call *)async;
    bn_accumulation *accumulation = call->accumulation;
    double start_s = bn_now_s();
    if (call->first_row == 0) /* Or the poll loop would wait for the kernel. */
        bn_film_page_in(accumulation->film, pool, &async->cancel);
    bn_guides rows = bn_guides_rows(accumulation->guides, call->first_row, call->end_row);
    call->traced = bn_trace_guide_rows(accumulation->prepared, pool, accumulation->spec,
                                       &async->cancel, &rows);
    call->traced_s = bn_now_s() - start_s;
}

static void finish_guides(bn_async_call *async) {
    trace_call *call = (trace_call *)async;
    bn_accumulation *accumulation = call->accumulation;
    accumulation->tracing_guides = false;
    if (call->traced) accumulation->guide_rows = call->end_row;
    charge(call);
    end_call(call);
}

static void submit_guides(bn_local_executor *local, bn_accumulation *accumulation) {
    const bn_pass_queue *queue = &accumulation->queue;
    double length = (queue->target.longest_job_s ?: BN_USUAL_JOB_S) / BN_USUAL_JOB_S;
    double pixels = length * GUIDE_PIXELS_A_THREAD * local->executor.threads;
    uint32_t rows = queue->plan.draft
                        ? queue->plan.height
                        : BN_CELL_SIDE * (uint32_t)ceil(pixels / queue->plan.width / BN_CELL_SIDE);
    trace_call *call = make_call(local, accumulation);
    call->async = (bn_async_call){trace_guides, finish_guides};
    call->first_row = accumulation->guide_rows;
    call->end_row = MIN(call->first_row + rows, queue->plan.height);
    accumulation->tracing_guides = true;
    bn_share_serve(queue->share, BN_LOCAL_THREADS, queue->plan.draft,
                   &local->context->scheduler.clocks[BN_LOCAL_THREADS]);
    bn_direct_submit(local->context, BN_RUN_TRACING, &call->async);
}

static void learn(bn_async_call *async, bn_pool *pool) {
    trace_call *call = (trace_call *)async;
    const bn_accumulation *accumulation = call->accumulation;
    double start_s = bn_now_s();
    call->learned =
        bn_trace_learn(accumulation->prepared, pool, accumulation->spec, &async->cancel);
    call->traced_s = bn_now_s() - start_s;
}

static void finish_learning(bn_async_call *async) {
    trace_call *call = (trace_call *)async;
    call->accumulation->learned = call->learned;
    call->accumulation->learning = call->learned.data ? BN_LEARNING_DONE : BN_LEARNING_WANTED;
    charge(call);
    end_call(call);
}

static void submit_learning(bn_local_executor *local, bn_accumulation *accumulation) {
    trace_call *call = make_call(local, accumulation);
    call->async = (bn_async_call){learn, finish_learning};
    accumulation->learning = BN_LEARNING_UNDER_WAY;
    bn_direct_submit(local->context, BN_RUN_TRACING, &call->async);
}

static void trace_job(bn_async_call *async, bn_pool *pool) {
    trace_call *call = (trace_call *)async;
    const bn_accumulation *accumulation = call->accumulation;
    double start_s = bn_now_s();
    call->sums = bn_resize(NULL, bn_job_floats(&call->job), sizeof *call->sums);
    call->traced = bn_trace_job(accumulation->prepared, pool, accumulation->spec, &call->job,
                                &async->cancel, call->sums);
    call->traced_s = bn_now_s() - start_s;
}

static void finish_job(bn_async_call *async) {
    trace_call *call = (trace_call *)async;
    bn_scheduler *scheduler = &call->local->context->scheduler;
    bn_executor *executor = &call->local->executor;
    bn_lease *lease = bn_executor_find(executor, call->lease);
    if (call->traced)
        bn_accumulation_settle(scheduler, executor, lease, call->sums,
                               (bn_timing){call->traced_s, INFINITY}, bn_now_s());
    else
        bn_scheduler_give_back(scheduler, executor, lease, call->traced_s);
    end_call(call);
}

static bool submit_job(bn_local_executor *local, bn_accumulation *accumulation, double now_s) {
    const bn_lease *lease = bn_scheduler_deal(&local->context->scheduler, &local->executor,
                                              &accumulation->queue, ++local->leases, now_s);
    if (!lease) return false;
    trace_call *call = make_call(local, accumulation);
    call->async = (bn_async_call){trace_job, finish_job};
    call->lease = lease->id;
    call->job = lease->queued.job;
    bn_direct_submit(local->context, BN_RUN_TRACING, &call->async);
    return true;
}

/* While a camera moves only one other call is queued, so that a draft's guides and its first job
 * find room behind it. */
static bool deal_from(bn_local_executor *local, bn_accumulation *accumulation, double now_s) {
    const bn_pass_queue *queue = &accumulation->queue;
    guint room = queue->plan.draft             ? BN_LEASES_PER_WORKER + 1
                 : queue->target.longest_job_s ? 1
                                               : BN_LEASES_PER_WORKER;
    if (local->calls.length >= room) return false;
    if (accumulation->learning == BN_LEARNING_WANTED) {
        submit_learning(local, accumulation);
        return true;
    }
    if (bn_accumulation_has_guides(accumulation)) return submit_job(local, accumulation, now_s);
    if (accumulation->tracing_guides)
        return queue->plan.draft && local->calls.length < BN_LEASES_PER_WORKER &&
               submit_job(local, accumulation, now_s);
    submit_guides(local, accumulation);
    return true;
}

static void cancel_unwanted(bn_local_executor *local, const bn_open_work *work) {
    bool drafting = false;
    for (size_t i = 0; i < work->count; i++) drafting |= work->queues[i]->plan.draft;
    for (GList *link = local->calls.head; link; link = link->next) {
        trace_call *call = link->data;
        const bn_accumulation *accumulation = call->accumulation;
        bool is_void = !accumulation->scene ||
                       (call->lease && !bn_executor_find(&local->executor, call->lease)->queue);
        bool in_the_way = drafting && call->is_long && accumulation->queue.target.longest_job_s;
        if (is_void || in_the_way) atomic_store(&call->async.cancel, true);
    }
}

void bn_local_executor_deal(bn_local_executor *local, bn_open_work *work, double now_s) {
    cancel_unwanted(local, work);
    for (bool dealt = true; dealt;) {
        dealt = false;
        bn_scheduler_order(work->queues, work->count, BN_LOCAL_THREADS);
        for (size_t i = 0; !dealt && i < work->count; i++) {
            dealt = deal_from(local, bn_accumulation_of(work->queues[i]), now_s);
            /* A draft that is over its share must not slip past those that wait for room. */
            if (!work->queues[i]->plan.draft && work->queues[i]->target.longest_job_s && !dealt &&
                local->calls.length > 0)
                break;
        }
    }
}
