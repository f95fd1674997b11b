#include "services/direct/workspace/workspace.h"

#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/wire/spec.h"

static const double REST_S = 0.15; /* Without a new spec, before the full size is begun. */
static const double WORKERS_PATIENCE_S = 15; /* For those that a still was told to expect... */
static const double PATIENCE_PER_LOAD = 4;   /* ...and so many times what loading took here. */

bn_direct_workspace *bn_direct_workspace_open(bn_direct_context *context) {
    bn_direct_workspace *workspace = bn_alloc(1, sizeof *workspace);
    *workspace = (bn_direct_workspace){.context = context,
                                       .share = bn_share_make(),
                                       .drafts = {.context = context, .share = &workspace->share}};
    return workspace;
}

static void retire(bn_direct_workspace *workspace, bn_accumulation *film) {
    bn_accumulation_release(workspace->retired);
    workspace->retired = film ? bn_accumulation_retain(film) : NULL;
}

void bn_direct_workspace_free_pictures(bn_direct_workspace *workspace) {
    bn_drafts_cancel(&workspace->drafts);
    bn_drafts_set_history(&workspace->drafts, NULL);
    workspace->drafts.drafted_epoch = 0;
    workspace->drafts.moving = false;
    bn_render_close(g_steal_pointer(&workspace->render));
    retire(workspace, NULL);
    bn_frame_streamer_close(g_steal_pointer(&workspace->streamer));
    workspace->context->freed_memory |= workspace->reserved.bytes > 0;
    workspace->reserved = (bn_reservation){0};
}

void bn_direct_workspace_sleep(bn_direct_workspace *workspace) {
    workspace->asleep = bn_direct_workspace_is_finished(workspace);
    bn_direct_workspace_free_pictures(workspace);
    bn_scene_choice_clear(&workspace->scenes, 0);
}

void bn_direct_workspace_close(bn_direct_workspace *workspace, double keep_scene_until_s) {
    bn_direct_workspace_free_pictures(workspace);
    bn_scene_choice_clear(&workspace->scenes, keep_scene_until_s);
    bn_scheduler_forget(&workspace->context->scheduler, &workspace->share);
    bn_message_free(workspace->spec);
    free(workspace);
}

void bn_direct_workspace_wake(bn_direct_workspace *workspace, double now_s) {
    workspace->asleep = false;
    workspace->used_s = now_s;
}

void bn_direct_workspace_set_audience(bn_direct_workspace *workspace, const Bn__Audience *audience,
                                      double now_s) {
    if (audience->viewers > 0 || workspace->audience.viewers > 0)
        bn_direct_workspace_wake(workspace, now_s);
    workspace->audience = (bn_audience){audience->viewers, audience->slow, audience->linear};
    workspace->ask_again_s = 0;
    if (workspace->streamer)
        bn_frame_streamer_set_audience(workspace->streamer, workspace->audience,
                                       audience->missed_frame);
}

static void void_samples(bn_direct_workspace *workspace) {
    bn_drafts *drafts = &workspace->drafts;
    if (!drafts->moving) bn_drafts_cancel(drafts);
    bn_accumulation *whole = bn_render_whole(workspace->render);
    if (whole) retire(workspace, whole);
    if (!bn_direct_workspace_is_watched(workspace))
        bn_drafts_set_history(drafts, NULL);
    else if (whole && bn_accumulation_has_picture(whole))
        bn_drafts_set_history(drafts, bn_accumulation_retain(whole));
    bn_render_close(g_steal_pointer(&workspace->render));
}

static void take_share(bn_share *share, const Bn__RenderSpec *spec) {
    share->weight = spec->share ? spec->share->weight : 1;
    share->queued = spec->share && spec->share->queued;
    share->rank = spec->epoch;
}

bool bn_direct_workspace_show(bn_direct_workspace *workspace, const Bn__RenderSpec *spec,
                              double now_s, bn_error *err) {
    Bn__RenderSpec *before = workspace->spec;
    bool was_streamed = before && bn_direct_workspace_is_streamed(workspace);
    if (before && bn_message_equal(before, spec)) {
        *err = workspace->refusal;
        return !err->text[0];
    }
    workspace->spec = bn_message_clone(spec);
    bool ok = bn_spec_check(spec, err);
    if (!ok || was_streamed != bn_direct_workspace_is_streamed(workspace))
        bn_direct_workspace_sleep(workspace);
    if (workspace->streamer) bn_frame_streamer_follow_spec(workspace->streamer, before, spec);
    if (ok && (!before || before->epoch != spec->epoch || workspace->refusal.text[0])) {
        void_samples(workspace);
        workspace->lit_scene = bn_spec_lit_scene_id(spec);
        workspace->changed_s = now_s;
    }
    if (workspace->shortage.kind != BN_ERR_UNAVAILABLE) workspace->shortage = (bn_error){0};
    workspace->ask_again_s = 0;
    if (ok) take_share(&workspace->share, spec);
    workspace->refusal = ok ? (bn_error){0} : *err;
    bn_direct_workspace_wake(workspace, now_s);
    bn_message_free(before);
    return ok;
}

bn_cached_scene *bn_direct_workspace_scene(const bn_direct_workspace *workspace) {
    bn_cached_scene *shown = workspace->scenes.shown;
    return shown && shown->id == workspace->lit_scene ? shown : NULL;
}

static bool has_room_to_double(const bn_direct_workspace *workspace) {
    const bn_direct_context *context = workspace->context;
    return context->used_bytes + workspace->reserved.bytes <= context->config.budget_bytes;
}

/* The scene on show may be older than the newest spec's, so that frames come while a light is
 * dragged. */
static void follow_motion(bn_direct_workspace *workspace, double now_s) {
    bn_drafts *drafts = &workspace->drafts;
    const bn_scene_choice *scenes = &workspace->scenes;
    workspace->streamer->motion.short_of_memory =
        !workspace->reserved.band_rows || !has_room_to_double(workspace);
    bn_drafts_end_if_due(drafts, workspace->streamer, workspace->spec, now_s);
    bn_accumulation *whole = bn_render_whole(workspace->render);
    if (whole && bn_accumulation_has_picture(whole)) {
        if (!drafts->draft) bn_drafts_set_history(drafts, NULL);
        return;
    }
    bool watched = bn_direct_workspace_is_watched(workspace);
    bool undrafted = watched && scenes->shown && scenes->shown_spec->epoch != drafts->drafted_epoch;
    bool expects_more = watched && now_s < workspace->changed_s + REST_S;
    drafts->moving = !workspace->render && (undrafted || drafts->draft || expects_more);
    if (undrafted)
        bn_drafts_begin_if_due(drafts, workspace->streamer, scenes->shown_spec, scenes->shown,
                               now_s);
}

static bool awaits_workers(const bn_direct_workspace *workspace, const bn_cached_scene *scene,
                           double now_s) {
    return scene->workforce.ready + scene->workforce.unable <
               workspace->spec->goal->wait_for_workers &&
           now_s < workspace->changed_s + WORKERS_PATIENCE_S + PATIENCE_PER_LOAD * scene->load_s;
}

/* Its reservation has room for only one film. */
static bool awaits_last_film(bn_direct_workspace *workspace) {
    if (!workspace->retired || has_room_to_double(workspace)) return false;
    if (workspace->drafts.history == workspace->retired)
        bn_drafts_set_history(&workspace->drafts, NULL);
    return true;
}

static void begin_render_if_due(bn_direct_workspace *workspace, double now_s) {
    bn_cached_scene *scene = bn_direct_workspace_scene(workspace);
    if (workspace->drafts.moving || !scene || awaits_workers(workspace, scene, now_s) ||
        awaits_last_film(workspace))
        return;
    workspace->render = bn_render_create(workspace->context, workspace->spec, scene,
                                         &workspace->share, workspace->reserved.band_rows);
    if (bn_direct_workspace_is_watched(workspace))
        bn_drafts_bridge(&workspace->drafts, workspace->streamer, workspace->spec, scene, now_s);
}

/* Direct light alone would be a step back from a draft, unless no more is coming. */
static void show_render(bn_direct_workspace *workspace, double now_s) {
    bn_accumulation *whole = bn_render_whole(workspace->render);
    if (whole && !workspace->drafts.draft &&
        (whole->samples[BN_HALF_INDIRECT] > 0 || whole->scene->workforce.ready == 0))
        bn_frame_streamer_show_accumulation(workspace->streamer, whole, workspace->spec, now_s);
}

void bn_direct_workspace_advance(bn_direct_workspace *workspace, double longest_job_s,
                                 double now_s) {
    /* A still's time does not run while it waits behind another. */
    bool has_turn = workspace->render && !workspace->share.last_resort;
    double elapsed_s = has_turn ? now_s - workspace->advanced_s : 0;
    workspace->advanced_s = now_s;
    workspace->share.watched = bn_direct_workspace_is_watched(workspace);
    if (workspace->retired && workspace->retired->references == 1) retire(workspace, NULL);
    if (!workspace->reserved.bytes) return;

    bool streamed = bn_direct_workspace_is_streamed(workspace);
    if (streamed && !workspace->streamer)
        workspace->streamer = bn_frame_streamer_open(workspace->context, workspace->spec->workspace,
                                                     workspace->audience);
    if (streamed) follow_motion(workspace, now_s);
    if (!workspace->render && workspace->reserved.band_rows) begin_render_if_due(workspace, now_s);
    bn_effort effort = {
        .goal = workspace->spec->goal, .streamed = streamed, .longest_job_s = longest_job_s};
    if (workspace->render) bn_render_advance(workspace->render, effort, elapsed_s, now_s);
    if (!streamed) return;
    show_render(workspace, now_s);
    bn_frame_streamer_advance(workspace->streamer, now_s);
}

static bool is_beyond_all_workers(const bn_direct_workspace *workspace,
                                  const bn_workforce *workforce) {
    return workspace->context->config.strict && workforce->unable > 0 &&
           workforce->unable == workforce->connected &&
           workforce->unable >= workspace->spec->goal->wait_for_workers;
}

const char *bn_direct_workspace_failure(const bn_direct_workspace *workspace) {
    const bn_cached_scene *next = workspace->scenes.next,
                          *scene = bn_direct_workspace_scene(workspace);
    const bn_error *shortage = &workspace->shortage;
    if (workspace->refusal.text[0]) return workspace->refusal.text;
    if (next && next->id == workspace->lit_scene && next->problem.text[0])
        return next->problem.text;
    if (shortage->text[0] && shortage->kind != BN_ERR_UNAVAILABLE) return shortage->text;
    if (workspace->render && workspace->render->problem.text[0])
        return workspace->render->problem.text;
    if (!scene || bn_direct_workspace_is_finished(workspace)) return NULL;
    return is_beyond_all_workers(workspace, &scene->workforce) ? scene->workforce.problem : NULL;
}

const char *bn_direct_workspace_hold_up(const bn_direct_workspace *workspace) {
    if (workspace->shortage.text[0]) return workspace->shortage.text;
    const bn_direct_context *context = workspace->context;
    bool alone =
        context->config.strict && context->scheduler.clocks[BN_WORKER_THREADS].threads == 0;
    return alone && bn_direct_workspace_scene(workspace) &&
                   !bn_direct_workspace_is_finished(workspace)
               ? BN_NEEDS_A_WORKER
               : NULL;
}

bool bn_direct_workspace_is_finished(const bn_direct_workspace *workspace) {
    return workspace->render && !workspace->drafts.draft &&
           bn_render_is_finished(workspace->render);
}
