#include "services/direct/farm/own_hand.h"

#include <stdlib.h>

#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/render/trace.h"

typedef struct {
    bn_errand errand;
    bn_own_hand *own;
    bn_take *take;
    bool traced;
    /* The rest is for a job. */
    uint64_t lease;
    bn_job job;
    float *sums;
    double traced_s;
} tracing;

void bn_own_hand_join(bn_own_hand *own, bn_rig *rig) {
    *own = (bn_own_hand){.rig = rig};
    bn_scheduler_join(&rig->scheduler, &own->hand, false, rig->config.threads);
}

static void trace_guides(bn_errand *errand, bn_pool *pool) {
    tracing *t = (tracing *)errand;
    bn_film_page_in(t->take->film, pool, &errand->cancel); /* Or the poll loop would wait for it. */
    t->traced =
        bn_trace_guides(t->take->prepared, pool, t->take->spec, &errand->cancel, t->take->guides);
}

static void finish_guides(bn_errand *errand) {
    tracing *t = (tracing *)errand;
    t->take->guides_state = t->traced ? BN_GUIDES_READY : BN_GUIDES_WANTED;
    t->own->surveying = false;
    bn_take_release(t->take);
    free(t);
}

static void trace_job(bn_errand *errand, bn_pool *pool) {
    tracing *t = (tracing *)errand;
    double start_s = bn_now_s();
    t->sums = bn_resize(NULL, bn_job_floats(&t->job), sizeof *t->sums);
    t->traced =
        bn_trace_job(t->take->prepared, pool, t->take->spec, &t->job, &errand->cancel, t->sums);
    t->traced_s = bn_now_s() - start_s;
}

static void finish_job(bn_errand *errand) {
    tracing *t = (tracing *)errand;
    bn_scheduler *scheduler = &t->own->rig->scheduler;
    bn_lease *lease = bn_hand_find(&t->own->hand, t->lease);
    if (t->traced)
        bn_take_settle(scheduler, &t->own->hand, lease, t->sums, (bn_timing){t->traced_s, INFINITY},
                       bn_now_s());
    else
        bn_scheduler_give_back(scheduler, lease);
    bn_take_release(t->take);
    free(t->sums);
    free(t);
}

static void submit(bn_own_hand *own, bn_take *take, const bn_lease *lease) {
    tracing *t = bn_alloc(1, sizeof *t);
    *t = (tracing){{lease ? trace_job : trace_guides, lease ? finish_job : finish_guides},
                   own,
                   bn_take_retain(take)};
    if (lease) {
        t->lease = lease->id;
        t->job = lease->piece.job;
    }
    bn_runner_submit(own->rig->tracer, &t->errand);
}

/* A draft's guides are brief, so its first job may queue behind them. */
static bool deal_from(bn_own_hand *own, bn_take *take, double now_s) {
    if (take->guides_state == BN_GUIDES_WANTED && !own->surveying) {
        take->guides_state = BN_GUIDES_TRACING;
        own->surveying = true;
        submit(own, take, NULL);
        return true;
    }
    if (own->surveying && (!take->ledger.plan.draft || bn_hand_load(&own->hand) > 0)) return false;
    const bn_lease *lease =
        bn_scheduler_deal(&own->rig->scheduler, &own->hand, &take->ledger, ++own->leases, now_s);
    if (lease) submit(own, take, lease);
    return lease != NULL;
}

void bn_own_hand_deal(bn_own_hand *own, bn_take *const *takes, size_t count, double now_s) {
    for (size_t i = 0; i < count; i++)
        while (deal_from(own, takes[i], now_s)) continue;
}
