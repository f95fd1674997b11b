/* accumulation.h: the samples of a spec at one size, or of a band of its rows: the pass queue, the
 * film and the guides.
 * Ownership: counted references.
 * Threads:   the poll loop's. While it is lent, others may read its film and guides, and results
 *            wait in a backlog; so a frame needs no copy of the film, and pooling takes no lock. */
#pragma once

#include "services/direct/scenes/scene_cache.h"
#include "shared/gather/convergence.h"

typedef struct bn_late_result bn_late_result;

typedef struct {
    bn_pass_queue queue; /* First, so that a lease leads to its accumulation. */
    uint32_t references;
    Bn__RenderSpec *spec; /* As it was at the start: the display and goal may have changed since. */
    bn_cached_scene *scene; /* NULL once it is closed. */
    bn_prepared_scene *prepared;
    double started_s;

    bn_film *film;
    bn_guides *guides;
    uint32_t guide_rows; /* From the top, that have been traced. */
    bool tracing_guides;
    /* What the tracer learns about the view is learned here, before workers get a job. */
    enum { BN_LEARNING_DONE, BN_LEARNING_WANTED, BN_LEARNING_UNDER_WAY } learning;
    bn_bytes learned;
    GHashTable *taught;              /* The sessions of the workers that have been sent it. */
    uint64_t results;                /* In the film... */
    uint32_t samples[BN_HALF_COUNT]; /* ...and what they give every pixel. */
    float *noises;                   /* Of each cell. */
    bool *quiet;
    bn_convergence convergence; /* For the goal of a clean picture: see clean_check.h. */
    bool *clean;                /* For each cell. */
    bool stops_for_check, checking;

    uint32_t borrowers;
    bn_late_result *backlog;
    size_t backlog_bytes;
} bn_accumulation;

/* What decides how far to go, beside the noise. */
typedef struct {
    const Bn__Goal *goal;
    double deadline_s; /* Stands in for the goal's seconds. */
    bool streamed;
    double longest_job_s; /* As in bn_pass_target. */
} bn_effort;

/* `scene` is ready. It uses that, and borrows the share, until it is closed. */
bn_accumulation *bn_accumulation_create(const Bn__RenderSpec *spec, bn_cached_scene *scene,
                                        bn_pass_plan plan, bn_share *share, double now_s);
/* No more jobs or results will be its own. Accepts NULL; returns its argument. */
bn_accumulation *bn_accumulation_close(bn_accumulation *accumulation, bn_scheduler *scheduler);
bn_accumulation *bn_accumulation_retain(bn_accumulation *accumulation);
void bn_accumulation_release(bn_accumulation *accumulation); /* Accepts NULL. */

static inline bn_accumulation *bn_accumulation_of(bn_pass_queue *queue) {
    return (bn_accumulation *)queue;
}

/* Ends a lease with its result, which has passed bn_job_check_sums, and pools that if it counts. */
void bn_accumulation_settle(bn_scheduler *scheduler, bn_executor *executor, bn_lease *lease,
                            const float *sums, bn_timing timing, double now_s);
/* Brings the pass queue's target up to date with the effort and with the noise that is left. */
void bn_accumulation_set_target(bn_accumulation *accumulation, bn_effort effort);
/* After its film has been filled from elsewhere. Any thread that has it to itself may call it. */
void bn_accumulation_measure_noise(bn_accumulation *accumulation);

static inline size_t bn_accumulation_cells(const bn_accumulation *accumulation) {
    return (size_t)bn_cells_along(accumulation->film->width) *
           bn_cells_along(accumulation->film->height);
}
/* Whether all the samples before the next check of a clean picture have come. */
bool bn_accumulation_awaits_check(const bn_accumulation *accumulation);
/* From 0 to 1. */
double bn_accumulation_progress(const bn_accumulation *accumulation, const Bn__Goal *goal);

static inline bool bn_accumulation_has_guides(const bn_accumulation *accumulation) {
    return accumulation->guide_rows == accumulation->queue.plan.height;
}
/* Not while results wait, or they could wait for ever. */
static inline bool bn_accumulation_can_lend(const bn_accumulation *accumulation) {
    return bn_accumulation_has_guides(accumulation) && !accumulation->backlog;
}
/* The first also retains it, and the second releases it. */
bn_filter_input bn_accumulation_lend(bn_accumulation *accumulation);
void bn_accumulation_return(bn_accumulation *accumulation);

static inline bool bn_accumulation_has_picture(const bn_accumulation *accumulation) {
    return bn_accumulation_has_guides(accumulation) && accumulation->samples[BN_HALF_DIRECT] > 0 &&
           accumulation->samples[BN_HALF_INDIRECT] > 0;
}
/* False once it is finished, and while its backlog is long. */
bool bn_accumulation_wants_work(const bn_accumulation *accumulation);
bool bn_accumulation_is_finished(const bn_accumulation *accumulation);
/* The relative standard error of its pixels; INFINITY while it cannot be told. */
float bn_accumulation_noise(const bn_accumulation *accumulation);

/* For the whole of the spec's picture. */
bn_pass_plan bn_plan_for(const bn_direct_config *config, const Bn__RenderSpec *spec, bool draft);
/* The camera of the spec's picture at this size. */
bn_camera bn_camera_for(const Bn__RenderSpec *spec, const bn_prepared_scene *prepared,
                        uint32_t width, uint32_t height);
