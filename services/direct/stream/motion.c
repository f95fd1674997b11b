#include "services/direct/stream/motion.h"

#include <math.h>

#include "services/direct/accumulate/footprint.h"

enum {
    FEWEST_STEPS = -2, /* Each step doubles or halves the usual size. */
    MOST_STEPS = 4,
    DRAFTS_TO_JUDGE = 4,
    SPARSITY = 8,
    DISTINCT_SAMPLES = 1024,
};

/* Below the usual size a picture is hard to read, so that is for a machine that is far too slow. */
static const double FRAME_S = 0.05, TOO_SLOW_S = 0.2;

static const double ROOM_TO_GROW = 2.2; /* Twice the pixels must still be quick enough. */

static double scale_of(const bn_motion *motion, const Bn__Sampling *sampling, bool blended) {
    int steps = motion->short_of_memory && motion->steps_larger > 0 ? 0 : motion->steps_larger;
    return fmin(
        sqrt(ldexp(BN_USUAL_DRAFT_PIXELS, steps - blended) / sampling->width / sampling->height),
        1);
}

/* Of the heights a little under `most`, that with which whole pixels come nearest to the picture's
 * shape. Another shape shows more or less of the room, and is stretched to fit. */
static uint32_t height_in_shape(double shape, uint32_t most) {
    uint32_t best = most;
    for (uint32_t height = most; height > most - most / 12; height--)
        if (fabs(remainder(height * shape, 1)) < fabs(remainder(best * shape, 1)) - 1e-6)
            best = height;
    return best;
}

/* Each draft has another sample number, so that light carried over from the last adds to it. */
static void plan_at(bn_motion *motion, const Bn__Sampling *sampling, double scale,
                    bn_pass_plan *plan) {
    double shape = (double)sampling->width / sampling->height;
    plan->height = height_in_shape(shape, (uint32_t)ceil(sampling->height * scale - 1e-6));
    plan->width = (uint32_t)fmax(round(plan->height * shape), 1);
    plan->first_sample = motion->drafts++ % DISTINCT_SAMPLES;
    plan->draft = true;
}

/* The R2 sequence, of which any few points in a row are spread evenly. */
static bn_vec2 jitter_of(uint32_t draft) {
    return (bn_vec2){(float)(fmod(0.7548776662 * draft, 1) - 0.5),
                     (float)(fmod(0.5698402910 * draft, 1) - 0.5)};
}

void bn_motion_plan(bn_motion *motion, const Bn__Sampling *sampling, bool blended,
                    bn_pass_plan *plan) {
    plan_at(motion, sampling, scale_of(motion, sampling, blended), plan);
    plan->sparsity = SPARSITY;
    if (blended && plan->width < sampling->width) plan->jitter = jitter_of(plan->first_sample);
}

bool bn_motion_plan_bridge(bn_motion *motion, const Bn__Sampling *sampling, bn_pass_plan *plan) {
    double scale = scale_of(motion, sampling, false);
    if (scale > BN_BRIDGED_SCALE) return false;
    plan_at(motion, sampling,
            fmin(sqrt(scale),
                 sqrt((double)BN_LARGEST_BRIDGE_PIXELS / sampling->width / sampling->height)),
            plan);
    return true;
}

void bn_motion_learn(bn_motion *motion, double seconds) {
    motion->measured++;
    motion->seconds += (seconds - motion->seconds) / fmin(motion->measured, 2 * DRAFTS_TO_JUDGE);
    if (motion->measured < DRAFTS_TO_JUDGE) return;
    int steps = motion->steps_larger;
    if (steps > FEWEST_STEPS && motion->seconds > (steps > 0 ? FRAME_S : TOO_SLOW_S))
        motion->steps_larger--;
    else if (steps < MOST_STEPS &&
             ROOM_TO_GROW * motion->seconds < (steps < 0 ? TOO_SLOW_S : FRAME_S))
        motion->steps_larger++;
    if (motion->steps_larger != steps) motion->measured = 0;
}
