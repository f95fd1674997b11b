#include "services/direct/stream/motion.h"

#include <math.h>

enum {
    USUAL_PIXELS = 320 * 180, /* Each step doubles or halves this. */
    FEWEST_STEPS = -2,
    MOST_STEPS = 4,
    DRAFTS_TO_JUDGE = 4,
    SPARSITY = 8,
    DISTINCT_SAMPLES = 1024,
};

/* Below the usual size a picture is hard to read, so that is for a machine that is far too slow. */
static const double FRAME_S = 0.05, TOO_SLOW_S = 0.2;

static double scale_of(const bn_motion *motion, const Bn__Sampling *view) {
    return fmin(sqrt(ldexp(USUAL_PIXELS, motion->steps_larger) / view->width / view->height), 1);
}

/* Each draft has another sample number, so that light carried over from the last adds to it. */
static void plan_at(bn_motion *motion, const Bn__Sampling *view, double scale, bn_pass_plan *plan) {
    plan->width = (uint32_t)ceil(view->width * scale - 1e-6);
    plan->height = (uint32_t)ceil(view->height * scale - 1e-6);
    plan->first_sample = motion->drafts++ % DISTINCT_SAMPLES;
    plan->draft = true;
}

void bn_motion_plan(bn_motion *motion, const Bn__Sampling *view, bn_pass_plan *plan) {
    plan_at(motion, view, scale_of(motion, view), plan);
    plan->sparsity = SPARSITY;
}

bool bn_motion_plan_bridge(bn_motion *motion, const Bn__Sampling *view, bn_pass_plan *plan) {
    double scale = scale_of(motion, view);
    if (scale > 0.4) return false;
    plan_at(motion, view, sqrt(scale), plan);
    return true;
}

void bn_motion_learn(bn_motion *motion, double seconds) {
    motion->measured++;
    motion->seconds += (seconds - motion->seconds) / fmin(motion->measured, 2 * DRAFTS_TO_JUDGE);
    if (motion->measured < DRAFTS_TO_JUDGE) return;
    int steps = motion->steps_larger;
    if (steps > FEWEST_STEPS && motion->seconds > (steps > 0 ? FRAME_S : TOO_SLOW_S))
        motion->steps_larger--;
    else if (steps < MOST_STEPS && 2.2 * motion->seconds < (steps < 0 ? TOO_SLOW_S : FRAME_S))
        motion->steps_larger++;
    if (motion->steps_larger != steps) motion->measured = 0;
}
