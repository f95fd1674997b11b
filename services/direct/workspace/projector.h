/* projector.h: the stream's frames: when to make one, and sending it to the gateway.
 * Threads: the poll loop's. It must outlive the rig's runners. */
#pragma once

#include <nng/nng.h>

#include "proto/control.pb-c.h"
#include "services/direct/rig.h"
#include "services/direct/workspace/frame.h"
#include "services/direct/workspace/motion.h"
#include "services/direct/workspace/take.h"

typedef struct bn_showing bn_showing;

/* What a frame is of. */
typedef struct {
    uint64_t epoch, display_revision, results;
    uint32_t spp, rendered_width, rendered_height;
    bool last; /* Of a finished picture. */
} bn_frame_source;

typedef struct {
    bn_rig *rig;
    nng_socket updates;
    uint32_t viewers;
    bool slow_viewers;

    bn_motion motion;
    bn_exposure exposure;
    uint64_t exposure_changes; /* By specs. A frame begun before one must not undo it. */
    bn_easel quick_easel, slow_easel;
    uint32_t moving_frames; /* Being made. */
    bn_showing *resting;    /* The one being made for a camera at rest, or NULL. */
    bn_frame_source ordered, shown;
    double next_frame_s;

    /* The steps of the last frame that are still to be sent. */
    bn_jpegs steps[BN_FADE_STEPS];
    size_t next_step, step_count;
    double next_step_s;

    /* For the status. */
    uint64_t last_frame; /* The id of the last one sent, or 0 if it is to be made again. */
    Bn__Gather gather;
    bn_legend legend;
    float exposure_stops;
    double frame_s, recent_frames, last_sent_s;
    bn_error problem;
} bn_projector;

void bn_projector_free(bn_projector *projector);
void bn_projector_set_audience(bn_projector *projector, const Bn__Audience *audience);
/* Call it for each new spec, with the one before. */
void bn_projector_follow_spec(bn_projector *projector, const Bn__RenderSpec *before,
                              const Bn__RenderSpec *spec);
/* Shows a draft that will get no more samples, after adding to its film the light of `history` (may
 * be NULL). Unless the camera is `moving`, the next spec cancels it. */
void bn_projector_show_draft(bn_projector *projector, bn_take *draft, bn_take *history,
                             const Bn__RenderSpec *spec, bool moving);
/* Makes a frame of the full-sized take, if one is due. */
void bn_projector_show_take(bn_projector *projector, bn_take *take, const Bn__RenderSpec *spec,
                            double now_s);
/* Sends what is due. */
void bn_projector_advance(bn_projector *projector, double now_s);

/* Whether viewers have the finished picture of this spec, or there are none. */
bool bn_projector_is_done(const bn_projector *projector, const Bn__RenderSpec *spec);
double bn_projector_frames_per_s(const bn_projector *projector, double now_s);
