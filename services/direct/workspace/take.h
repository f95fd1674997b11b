/* take.h: one attempt at a picture: a spec at one size, with its ledger, film and guides.
 * Ownership: counted references.
 * Threads:   the poll loop's. While it is lent, others may read its film and guides, and results
 *            wait in a backlog; so a frame needs no copy of the film, and pooling takes no lock. */
#pragma once

#include "services/direct/schedule/scheduler.h"
#include "shared/gather/develop.h"
#include "shared/render/prepared_scene.h"

typedef struct bn_late_result bn_late_result;

typedef struct {
    bn_ledger ledger; /* First, so that a lease leads to its take. */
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
} bn_take;

bn_take *bn_take_create(const Bn__RenderSpec *spec, bn_prepared_scene *prepared, bn_plan plan,
                        double now_s);
bn_take *bn_take_retain(bn_take *take);
void bn_take_release(bn_take *take); /* Accepts NULL. */

/* Ends a lease with its result, which has passed bn_job_check_sums, and pools that if it counts. */
void bn_take_settle(bn_scheduler *scheduler, bn_hand *hand, bn_lease *lease, const float *sums,
                    bn_timing timing, double now_s);
/* Brings the ledger's aim up to date with the goal and with the noise that is left. */
void bn_take_aim(bn_take *take, const Bn__Goal *goal, bool watched);

/* Not while results wait, or they could wait for ever. */
static inline bool bn_take_can_lend(const bn_take *take) {
    return take->guides_state == BN_GUIDES_READY && !take->backlog;
}
bn_filter_input bn_take_lend(bn_take *take); /* Also retains it... */
void bn_take_return(bn_take *take);          /* ...and this releases it. */

static inline bool bn_take_has_picture(const bn_take *take) {
    return take->guides_state == BN_GUIDES_READY && take->samples[BN_HALF_DIRECT] > 0 &&
           take->samples[BN_HALF_INDIRECT] > 0;
}
bool bn_take_accepts_results(const bn_take *take); /* False while its backlog is long. */
bool bn_take_is_finished(const bn_take *take);
/* The relative standard error of its pixels; INFINITY while it cannot be told. */
float bn_take_noise(const bn_take *take);
