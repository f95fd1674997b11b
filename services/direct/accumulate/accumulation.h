/* accumulation.h: one attempt at a picture: a spec at one size, with its pass queue, film and
 * guides. Ownership: counted references. Threads:   the poll loop's. While it is lent, others may
 * read its film and guides, and results wait in a backlog; so a frame needs no copy of the film,
 * and pooling takes no lock. */
#pragma once

#include "services/direct/schedule/scheduler.h"
#include "shared/gather/develop.h"
#include "shared/render/prepared_scene.h"

typedef struct bn_late_result bn_late_result;

typedef struct {
    bn_pass_queue queue; /* First, so that a lease leads to its accumulation. */
    uint32_t references;
    Bn__RenderSpec *spec; /* As it was at the start: the display and goal may have changed since. */
    bn_prepared_scene *prepared;
    double started_s;

    bn_film *film;
    bn_guides *guides;
    enum { BN_GUIDES_WANTED, BN_GUIDES_TRACING, BN_GUIDES_READY } guides_state;
    uint64_t results;                /* In the film... */
    uint32_t samples[BN_HALF_COUNT]; /* ...and what they give every pixel. */
    float *noises;                   /* Of each cell. */
    bool *quiet;

    uint32_t borrowers;
    bn_late_result *backlog;
    size_t backlog_bytes;
} bn_accumulation;

bn_accumulation *bn_accumulation_create(const Bn__RenderSpec *spec, bn_prepared_scene *prepared,
                                        bn_pass_plan plan, double now_s);
bn_accumulation *bn_accumulation_retain(bn_accumulation *accumulation);
void bn_accumulation_release(bn_accumulation *accumulation); /* Accepts NULL. */

/* Ends a lease with its result, which has passed bn_job_check_sums, and pools that if it counts. */
void bn_accumulation_settle(bn_scheduler *scheduler, bn_executor *executor, bn_lease *lease,
                            const float *sums, bn_timing timing, double now_s);
/* Brings the pass queue's target up to date with the goal and with the noise that is left. */
void bn_accumulation_target(bn_accumulation *accumulation, const Bn__Goal *goal, bool watched);

/* Not while results wait, or they could wait for ever. */
static inline bool bn_accumulation_can_lend(const bn_accumulation *accumulation) {
    return accumulation->guides_state == BN_GUIDES_READY && !accumulation->backlog;
}
bn_filter_input bn_accumulation_lend(bn_accumulation *accumulation); /* Also retains it... */
void bn_accumulation_return(bn_accumulation *accumulation);          /* ...and this releases it. */

static inline bool bn_accumulation_has_picture(const bn_accumulation *accumulation) {
    return accumulation->guides_state == BN_GUIDES_READY &&
           accumulation->samples[BN_HALF_DIRECT] > 0 && accumulation->samples[BN_HALF_INDIRECT] > 0;
}
bool bn_accumulation_accepts_results(
    const bn_accumulation *accumulation); /* False while its backlog is long. */
bool bn_accumulation_is_finished(const bn_accumulation *accumulation);
/* The relative standard error of its pixels; INFINITY while it cannot be told. */
float bn_accumulation_noise(const bn_accumulation *accumulation);
