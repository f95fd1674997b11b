#include "services/direct/workspace/workspace.h"

#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/wire/spec.h"

static const double REST_S = 0.15; /* Without a new spec, before the full size is begun. */
static const double DRAFT_PATIENCE_S = 0.15; /* For workers, once a draft has its direct light. */
static const double WORKERS_PATIENCE_S = 15; /* For those that a still was told to expect. */

bn_workspace *bn_workspace_open(bn_direct_context *context, bn_frame_streamer *streamer) {
    bn_workspace *workspace = bn_alloc(1, sizeof *workspace);
    *workspace = (bn_workspace){.context = context, .streamer = streamer};
    return workspace;
}

/* No more results will be pooled in it. The caller gets the reference. */
static bn_accumulation *close_accumulation(bn_workspace *workspace, bn_accumulation **slot) {
    bn_accumulation *accumulation = *slot;
    if (accumulation) bn_scheduler_void(&workspace->context->scheduler, &accumulation->queue);
    *slot = NULL;
    return accumulation;
}

static void set_history(bn_workspace *workspace, bn_accumulation *accumulation) {
    bn_accumulation_release(workspace->history);
    workspace->history = accumulation;
}

void bn_workspace_close(bn_workspace *workspace) {
    workspace->context->recall_wanted = true;
    bn_accumulation_release(close_accumulation(workspace, &workspace->draft));
    bn_accumulation_release(close_accumulation(workspace, &workspace->accumulation));
    set_history(workspace, NULL);
    bn_scene_loader_clear(&workspace->loader);
    bn_message_free(workspace->spec);
    free(workspace);
}

static bool is_watched(const bn_workspace *workspace) {
    return workspace->streamer && workspace->streamer->viewers > 0;
}

static void void_samples(bn_workspace *workspace, bool same_scene) {
    if (!workspace->moving || !same_scene) {
        bn_accumulation_release(close_accumulation(workspace, &workspace->draft));
        workspace->context->recall_wanted = true;
    }
    bn_accumulation *accumulation = close_accumulation(workspace, &workspace->accumulation);
    if (accumulation && accumulation->guides_state == BN_GUIDES_READY &&
        accumulation->samples[BN_HALF_INDIRECT] > 0)
        set_history(workspace, accumulation);
    else
        bn_accumulation_release(accumulation);
    if (!same_scene || !is_watched(workspace)) set_history(workspace, NULL);
    workspace->problem = (bn_error){0};
    workspace->render_s = 0;
}

void bn_workspace_show(bn_workspace *workspace, const Bn__RenderSpec *spec, double now_s) {
    Bn__RenderSpec *before = workspace->spec;
    if (before && bn_message_equal(before, spec)) return;
    workspace->spec = bn_message_clone(spec);
    if (workspace->streamer) bn_frame_streamer_follow_spec(workspace->streamer, before, spec);
    if (!before || before->epoch != spec->epoch) {
        void_samples(workspace, before && bn_spec_same_scene(before, spec));
        workspace->changed_s = now_s;
    }
    bn_message_free(before);
}

static bn_pass_plan plan_for(const bn_workspace *workspace, const Bn__RenderSpec *spec,
                             bool draft) {
    const bn_direct_config *config = &workspace->context->config;
    Bn__Goal__Quality quality = spec->goal->quality;
    return (bn_pass_plan){
        .width = spec->sampling->width,
        .height = spec->sampling->height,
        .preview =
            draft ? quality != BN__GOAL__QUALITY__FINAL : quality == BN__GOAL__QUALITY__PREVIEW,
        .strict = config->strict,
        .link_bytes_per_s = config->link_bytes_per_s,
    };
}

static void begin_draft(bn_workspace *workspace, bn_pass_plan plan, double now_s) {
    workspace->draft =
        bn_accumulation_create(workspace->loader.spec, workspace->loader.prepared, plan, now_s);
    workspace->draft_deadline_s = INFINITY;
}

static bool is_same_light(const bn_accumulation *a, const bn_accumulation *b) {
    const Bn__Sampling *first = a->spec->sampling, *second = b->spec->sampling;
    return a->prepared == b->prepared && first->bounces == second->bounces &&
           first->meter == second->meter;
}

/* Under strict roles it is shown without indirect light rather than freeze the camera. */
static void end_draft_if_due(bn_workspace *workspace, double now_s) {
    bn_accumulation *draft = workspace->draft;
    if (!bn_accumulation_can_lend(draft) || draft->samples[BN_HALF_DIRECT] == 0) return;
    double patience_s = workspace->workforce.ready > 0 ? DRAFT_PATIENCE_S : 0;
    workspace->draft_deadline_s = fmin(workspace->draft_deadline_s, now_s + patience_s);
    if (!bn_accumulation_is_finished(draft) && now_s < workspace->draft_deadline_s) return;
    bn_accumulation *history = workspace->history;
    bn_frame_streamer_show_draft(workspace->streamer, draft,
                                 history && is_same_light(history, draft) ? history : NULL,
                                 workspace->spec, workspace->moving);
    set_history(workspace, close_accumulation(workspace, &workspace->draft));
}

/* The prepared spec may be older than the newest, so that frames come while a light is dragged. */
static void follow_motion(bn_workspace *workspace, double now_s) {
    const Bn__RenderSpec *spec = workspace->loader.spec;
    if (workspace->draft) end_draft_if_due(workspace, now_s);
    if (workspace->accumulation && bn_accumulation_has_picture(workspace->accumulation)) return;
    bool undrafted = is_watched(workspace) && workspace->loader.prepared &&
                     spec->epoch != workspace->drafted_epoch;
    bool expects_more = is_watched(workspace) && now_s < workspace->changed_s + REST_S;
    workspace->moving = !workspace->accumulation && (undrafted || workspace->draft || expects_more);
    if (!undrafted || workspace->draft || workspace->streamer->moving_frames > 1) return;
    workspace->context->recall_wanted |= !workspace->moving; /* A viewer has come in mid-picture. */
    bn_pass_plan plan = plan_for(workspace, spec, true);
    bn_motion_plan(&workspace->streamer->motion, spec->sampling, &plan);
    begin_draft(workspace, plan, now_s);
    workspace->drafted_epoch = spec->epoch;
}

static bool check_memory(const bn_workspace *workspace, bn_error *err) {
    const Bn__Sampling *sampling = workspace->spec->sampling;
    uint64_t needed =
        bn_develop_memory_bytes(sampling->width, sampling->height) +
        bn_manifest_memory_bytes(bn_prepared_scene_manifest(workspace->loader.prepared));
    uint64_t limit = workspace->context->config.memory_bytes;
    return needed <= limit ||
           bn_fail(err,
                   "a picture of %ux%u of this scene needs %.0f MB, and the direct process may use "
                   "%.0f MB: choose a smaller one, or raise direct.resources.limits.memory",
                   sampling->width, sampling->height, ceil((double)needed / 1e6),
                   (double)limit / 1e6);
}

static bool awaits_workers(const bn_workspace *workspace, double now_s) {
    const bn_workforce *workforce = &workspace->workforce;
    return workforce->ready + workforce->unable < workspace->spec->goal->wait_for_workers &&
           now_s < workspace->changed_s + WORKERS_PATIENCE_S + 4 * workspace->loader.load_s;
}

static void begin_accumulation_if_due(bn_workspace *workspace, double now_s) {
    const bn_scene_loader *loader = &workspace->loader;
    const Bn__RenderSpec *spec = workspace->spec;
    if (workspace->moving || !loader->prepared || loader->spec->epoch != spec->epoch ||
        awaits_workers(workspace, now_s) || !check_memory(workspace, &workspace->problem))
        return;
    workspace->accumulation =
        bn_accumulation_create(spec, loader->prepared, plan_for(workspace, spec, false), now_s);
    bn_pass_plan bridge = plan_for(workspace, spec, true);
    if (is_watched(workspace) &&
        bn_motion_plan_bridge(&workspace->streamer->motion, spec->sampling, &bridge))
        begin_draft(workspace, bridge, now_s);
}

void bn_workspace_advance(bn_workspace *workspace, bn_workforce workforce, bn_prepared_scene *donor,
                          double now_s) {
    workspace->workforce = workforce;
    bn_scene_loader_follow(&workspace->loader, workspace->context, workspace->spec, donor, now_s);
    if (workspace->streamer) follow_motion(workspace, now_s);
    bn_accumulation *accumulation = workspace->accumulation;
    if (accumulation && !bn_accumulation_is_finished(accumulation))
        workspace->render_s += now_s - workspace->advanced_s;
    workspace->advanced_s = now_s;
    if (!accumulation) begin_accumulation_if_due(workspace, now_s);
    if (!(accumulation = workspace->accumulation)) return;

    bn_accumulation_target(accumulation, workspace->spec->goal, workspace->streamer != NULL);
    /* Direct light alone would be a step back from a draft, unless no more is coming. */
    bool has_picture = accumulation->samples[BN_HALF_INDIRECT] > 0 || workforce.ready == 0;
    if (workspace->streamer && !workspace->draft && has_picture)
        bn_frame_streamer_show_accumulation(workspace->streamer, accumulation, workspace->spec,
                                            now_s);
}

const Bn__RenderSpec *bn_workspace_spec_in_work(const bn_workspace *workspace) {
    return workspace->draft ? workspace->draft->spec : workspace->spec;
}

const char *bn_workspace_failure(const bn_workspace *workspace) {
    const bn_scene_loader *loader = &workspace->loader;
    const bn_workforce *workforce = &workspace->workforce;
    if (loader->spec && !loader->prepared && loader->spec->epoch == workspace->spec->epoch)
        return loader->problem.text;
    if (workspace->problem.text[0]) return workspace->problem.text;
    bool nobody_can = workspace->context->config.strict && workforce->unable > 0 &&
                      workforce->unable == workforce->connected &&
                      workforce->unable >= workspace->spec->goal->wait_for_workers;
    return nobody_can && !bn_workspace_is_finished(workspace) ? workforce->problem : NULL;
}

bool bn_workspace_is_finished(const bn_workspace *workspace) {
    return workspace->accumulation && !workspace->draft &&
           bn_accumulation_is_finished(workspace->accumulation);
}
