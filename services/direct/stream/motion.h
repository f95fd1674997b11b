/* motion.h: how small to draw while the camera moves, so that frames keep coming. */
#pragma once

#include "proto/spec.pb-c.h"
#include "services/direct/schedule/pass_queue.h"

/* A zeroed one starts at the usual size. */
typedef struct {
    bool short_of_memory; /* It is never larger than the usual size. */
    int steps_larger;
    double seconds; /* That drafts of this size take. */
    uint32_t measured, drafts;
} bn_motion;

/* Sets the size and the samples of a draft for a moving camera. One that is `blended` with the
 * last frame is jittered, and has half the pixels: see temporal.h. */
void bn_motion_plan(bn_motion *motion, const Bn__Sampling *sampling, bool blended,
                    bn_pass_plan *plan);
/* The same for the one that bridges from there to the full size. False if none is needed. */
bool bn_motion_plan_bridge(bn_motion *motion, const Bn__Sampling *sampling, bn_pass_plan *plan);
/* `seconds` is from the start of a moving camera's draft to its frame. */
void bn_motion_learn(bn_motion *motion, double seconds);
