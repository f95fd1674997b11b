/* drafts.h: the small pictures that a stream shows until its full-sized render has one:
 *
 *     new spec --> draft --> (the camera rests) --> bridging draft --> full-sized render
 *                    ^--- a newer spec waits for the draft, and cancels all that follows it
 *
 * Each draft starts from the last one's light. None of it enters the full-sized render.
 * Threads: the poll loop's. */
#pragma once

#include "services/direct/stream/frame_streamer.h"

typedef struct {
    bn_direct_context *context;
    bn_share *share;
    bn_accumulation *draft;   /* Under way, or NULL. */
    bn_accumulation *history; /* The last picture that was shown, or NULL. */
    uint64_t drafted_epoch;
    double deadline_s;
    bool moving; /* No render should begin, because the next spec is expected soon. */
} bn_drafts;

/* Starts one for a moving camera, unless the spec has had one or the last is not shown yet. */
void bn_drafts_begin_if_due(bn_drafts *drafts, bn_frame_streamer *streamer,
                            const Bn__RenderSpec *spec, bn_cached_scene *scene, double now_s);
/* Starts the one between those and the full size, if they are far apart. */
void bn_drafts_bridge(bn_drafts *drafts, bn_frame_streamer *streamer, const Bn__RenderSpec *spec,
                      bn_cached_scene *scene, double now_s);
/* Shows the draft once it is done, as `newest` says to display it. */
void bn_drafts_end_if_due(bn_drafts *drafts, bn_frame_streamer *streamer,
                          const Bn__RenderSpec *newest, double now_s);
void bn_drafts_cancel(bn_drafts *drafts);
/* Takes over the reference. NULL forgets the history. */
void bn_drafts_set_history(bn_drafts *drafts, bn_accumulation *shown);
