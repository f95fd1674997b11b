/* workspace.h: one spec, and the accumulations that lead to its picture:
 *
 *     new spec --> draft --> (the camera rests) --> bridging draft --> full-sized accumulation
 *                    ^--- a newer spec waits for the draft, and cancels all that follows it
 *
 * Drafts are only for the stream, and none of their light enters the full-sized accumulation.
 * Threads: the poll loop's. */
#pragma once

#include "services/direct/scenes/scene_loader.h"
#include "services/direct/stream/frame_streamer.h"

#define BN_NEEDS_A_WORKER                                                                          \
    "no worker is connected, and under strict roles only workers trace indirect light"

/* The workers, as one workspace sees them. */
typedef struct {
    uint32_t connected, ready, unable;
    const char *problem; /* Of one that is unable. */
} bn_workforce;

typedef struct {
    bn_direct_context *context;
    bn_frame_streamer *streamer; /* NULL unless it is the one that is streamed. */
    Bn__RenderSpec *spec;
    double changed_s;
    bn_scene_loader loader;
    bn_workforce workforce;
    bn_error problem; /* Why it cannot have an accumulation. */

    bn_accumulation *draft, *accumulation; /* Under way, or NULL. */
    bn_accumulation *history;              /* The last picture that was shown, or NULL. */
    uint64_t drafted_epoch;
    double draft_deadline_s;
    bool moving; /* There is no accumulation because the next spec is expected soon. */
    double render_s, advanced_s;
} bn_workspace;

bn_workspace *bn_workspace_open(bn_direct_context *context, bn_frame_streamer *streamer);
void bn_workspace_close(bn_workspace *workspace);
/* The spec has passed bn_spec_check. */
void bn_workspace_show(bn_workspace *workspace, const Bn__RenderSpec *spec, double now_s);
/* Starts and ends accumulations and frames. `donor` is as in bn_scene_loader_follow. */
void bn_workspace_advance(bn_workspace *workspace, bn_workforce workforce, bn_prepared_scene *donor,
                          double now_s);

/* What workers need to know for its jobs. */
const Bn__RenderSpec *bn_workspace_spec_in_work(const bn_workspace *workspace);
/* NULL, or why it has no picture and will get none as things are. */
const char *bn_workspace_failure(const bn_workspace *workspace);
bool bn_workspace_is_finished(const bn_workspace *workspace);
