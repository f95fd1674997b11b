/* frame_streamer.h: one workspace's frames: when to make one, and sending it to the gateway.
 * Threads: the poll loop's. */
#pragma once

#include "proto/control.pb-c.h"
#include "services/direct/accumulate/accumulation.h"
#include "services/direct/base/context.h"
#include "services/direct/stream/frame.h"
#include "services/direct/stream/motion.h"

typedef struct bn_frame_call bn_frame_call;

/* As the message Audience. */
typedef struct {
    uint32_t viewers;
    bool slow, linear;
} bn_audience;

/* What a frame is of. */
typedef struct {
    uint64_t epoch, display_revision, results;
    uint32_t spp, rendered_width, rendered_height;
    Bn__Pass pass;
    bool last; /* Of a finished picture. */
} bn_frame_source;

typedef struct {
    bn_direct_context *context;
    char *workspace;
    bn_audience audience;
    GQueue calls; /* That are on runners. */
    bool closed;  /* It lasts only until they are back. */

    bn_motion motion;
    bn_exposure exposure;
    uint64_t exposure_changes; /* By specs. A frame begun before one must not undo it. */
    bn_frame_buffers quick_buffers, slow_buffers;
    uint32_t moving_frames; /* Being made. */
    bn_frame_call *resting; /* The one being made for a camera at rest, or NULL. */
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
    bn_look look;
    double frame_s, recent_frames, last_sent_s;
    bn_error problem;
} bn_frame_streamer;

bn_frame_streamer *bn_frame_streamer_open(bn_direct_context *context, const char *workspace,
                                          bn_audience audience);
void bn_frame_streamer_close(bn_frame_streamer *streamer); /* Accepts NULL. */
void bn_frame_streamer_set_audience(bn_frame_streamer *streamer, bn_audience audience,
                                    bool missed_frame);
/* Call it for each new spec, with the one before. */
void bn_frame_streamer_follow_spec(bn_frame_streamer *streamer, const Bn__RenderSpec *before,
                                   const Bn__RenderSpec *spec);
/* Shows a draft that will get no more samples, after adding to its film the light of `history` (may
 * be NULL). Unless the camera is `moving`, the next spec cancels it. */
void bn_frame_streamer_show_draft(bn_frame_streamer *streamer, bn_accumulation *draft,
                                  bn_accumulation *history, const Bn__RenderSpec *spec,
                                  bool moving);
/* Makes a frame of the full-sized accumulation, if one is due. With no viewer only the last is
 * made, which gives the status its exposure. */
void bn_frame_streamer_show_accumulation(bn_frame_streamer *streamer, bn_accumulation *accumulation,
                                         const Bn__RenderSpec *spec, double now_s);
/* Sends what is due. */
void bn_frame_streamer_advance(bn_frame_streamer *streamer, double now_s);

/* Whether the last frame of this spec has been sent. */
bool bn_frame_streamer_is_done(const bn_frame_streamer *streamer, const Bn__RenderSpec *spec);
double bn_frame_streamer_frames_per_s(const bn_frame_streamer *streamer, double now_s);
