/* workspace.h: one spec, and what leads to its picture. A live picture, a still and a measurement
 * differ only in their specs. It renders nothing before memory is set aside for it (admission.h).
 * Threads: the poll loop's. */
#pragma once

#include "services/direct/accumulate/footprint.h"
#include "services/direct/accumulate/render.h"
#include "services/direct/scenes/scene_choice.h"
#include "services/direct/workspace/drafts.h"

#define BN_NEEDS_A_WORKER                                                                          \
    "no worker is connected, and under strict roles only workers trace indirect light"

/* The memory that is set aside for a workspace. A zeroed one is none. */
typedef struct {
    bn_picture_shape shape;
    uint64_t scene;     /* bn_spec_scene_id */
    uint32_t band_rows; /* 0 if there is room only for drafts. */
    uint64_t bytes;     /* For pictures. */
    uint64_t scratch_bytes;
    double since_s;
} bn_reservation;

typedef struct {
    bn_direct_context *context;
    Bn__RenderSpec *spec;
    uint64_t lit_scene; /* bn_spec_lit_scene_id */
    bn_audience audience;
    bn_share share;
    double changed_s, used_s, advanced_s;
    bool asleep;
    bn_error refusal; /* Why its spec cannot be trusted. It is then as if asleep. */

    bn_reservation reserved;
    bn_error shortage; /* Why that is not enough. It may pass if its kind is BN_ERR_UNAVAILABLE. */
    double ask_again_s;

    bn_scene_choice scenes;
    bn_frame_streamer *streamer; /* NULL unless it is streamed and has memory. */
    bn_drafts drafts;
    bn_render *render;        /* NULL until it begins. */
    bn_accumulation *retired; /* The last render's film, while anything still reads it. */
} bn_direct_workspace;

bn_direct_workspace *bn_direct_workspace_open(bn_direct_context *context);
/* Its scene stays in the cache until `keep_scene_until_s`. */
void bn_direct_workspace_close(bn_direct_workspace *workspace, double keep_scene_until_s);
/* A spec that fails bn_spec_check is kept too, so that the status can say why. */
bool bn_direct_workspace_show(bn_direct_workspace *workspace, const Bn__RenderSpec *spec,
                              double now_s, bn_error *err);
void bn_direct_workspace_set_audience(bn_direct_workspace *workspace, const Bn__Audience *audience,
                                      double now_s);
/* Somebody has asked about it. */
void bn_direct_workspace_wake(bn_direct_workspace *workspace, double now_s);

/* Frees its pictures, and gives up its reservation. */
void bn_direct_workspace_free_pictures(bn_direct_workspace *workspace);
/* Also lets go of its scenes. One that had samples left to trace asks for memory again by itself.
 */
void bn_direct_workspace_sleep(bn_direct_workspace *workspace);

/* Starts and ends renders, drafts and frames. `longest_job_s` is as in bn_pass_target. */
void bn_direct_workspace_advance(bn_direct_workspace *workspace, double longest_job_s,
                                 double now_s);

static inline bool bn_direct_workspace_is_streamed(const bn_direct_workspace *workspace) {
    return workspace->spec->share && workspace->spec->share->streamed;
}
static inline bool bn_direct_workspace_is_watched(const bn_direct_workspace *workspace) {
    return bn_direct_workspace_is_streamed(workspace) && workspace->audience.viewers > 0;
}
static inline bool bn_direct_workspace_is_active(const bn_direct_workspace *workspace) {
    return !workspace->asleep && !workspace->refusal.text[0];
}
/* Its newest spec's scene if that is ready, or else NULL. */
bn_cached_scene *bn_direct_workspace_scene(const bn_direct_workspace *workspace);
/* NULL, or why it has no picture and will get none as things are. */
const char *bn_direct_workspace_failure(const bn_direct_workspace *workspace);
/* NULL, or what it waits for that may be long in coming. */
const char *bn_direct_workspace_hold_up(const bn_direct_workspace *workspace);
bool bn_direct_workspace_is_finished(const bn_direct_workspace *workspace);
