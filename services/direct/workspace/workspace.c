#include "services/direct/workspace/workspace.h"

#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/wire/spec.h"

static const double REST_S = 0.15; /* Without a new spec, before the full size is begun. */
static const double DRAFT_PATIENCE_S = 0.15; /* For workers, once a draft has its direct light. */
static const double WORKERS_PATIENCE_S = 15; /* For those that a still was told to expect. */

bn_workspace *bn_workspace_open(bn_rig *rig, bn_projector *projector) {
    bn_workspace *workspace = bn_alloc(1, sizeof *workspace);
    *workspace = (bn_workspace){.rig = rig, .projector = projector};
    return workspace;
}

/* No more results will be pooled in it. The caller gets the reference. */
static bn_take *close_take(bn_workspace *workspace, bn_take **slot) {
    bn_take *take = *slot;
    if (take) bn_scheduler_void(&workspace->rig->scheduler, &take->ledger);
    *slot = NULL;
    return take;
}

static void set_history(bn_workspace *workspace, bn_take *take) {
    bn_take_release(workspace->history);
    workspace->history = take;
}

void bn_workspace_close(bn_workspace *workspace) {
    workspace->rig->recall_wanted = true;
    bn_take_release(close_take(workspace, &workspace->draft));
    bn_take_release(close_take(workspace, &workspace->take));
    set_history(workspace, NULL);
    bn_staging_clear(&workspace->staging);
    bn_message_free(workspace->spec);
    free(workspace);
}

static bool is_watched(const bn_workspace *workspace) {
    return workspace->projector && workspace->projector->viewers > 0;
}

static void void_samples(bn_workspace *workspace, bool same_scene) {
    if (!workspace->moving || !same_scene) {
        bn_take_release(close_take(workspace, &workspace->draft));
        workspace->rig->recall_wanted = true;
    }
    bn_take *take = close_take(workspace, &workspace->take);
    if (take && take->guides_state == BN_GUIDES_READY && take->samples[BN_HALF_INDIRECT] > 0)
        set_history(workspace, take);
    else
        bn_take_release(take);
    if (!same_scene || !is_watched(workspace)) set_history(workspace, NULL);
    workspace->problem = (bn_error){0};
    workspace->render_s = 0;
}

void bn_workspace_show(bn_workspace *workspace, const Bn__RenderSpec *spec, double now_s) {
    Bn__RenderSpec *before = workspace->spec;
    if (before && bn_message_equal(before, spec)) return;
    workspace->spec = bn_message_clone(spec);
    if (workspace->projector) bn_projector_follow_spec(workspace->projector, before, spec);
    if (!before || before->epoch != spec->epoch) {
        void_samples(workspace, before && bn_spec_same_scene(before, spec));
        workspace->changed_s = now_s;
    }
    bn_message_free(before);
}

static bn_plan plan_for(const bn_workspace *workspace, const Bn__RenderSpec *spec, bool draft) {
    const bn_direct_config *config = &workspace->rig->config;
    Bn__Goal__Quality quality = spec->goal->quality;
    return (bn_plan){
        .width = spec->sampling->width,
        .height = spec->sampling->height,
        .preview =
            draft ? quality != BN__GOAL__QUALITY__FINAL : quality == BN__GOAL__QUALITY__PREVIEW,
        .strict = config->strict,
        .link_bytes_per_s = config->link_bytes_per_s,
    };
}

static void begin_draft(bn_workspace *workspace, bn_plan plan, double now_s) {
    workspace->draft =
        bn_take_create(workspace->staging.spec, workspace->staging.prepared, plan, now_s);
    workspace->draft_deadline_s = INFINITY;
}

static bool is_same_light(const bn_take *a, const bn_take *b) {
    const Bn__Sampling *first = a->spec->sampling, *second = b->spec->sampling;
    return a->prepared == b->prepared && first->bounces == second->bounces &&
           first->meter == second->meter;
}

/* Under strict roles it is shown without indirect light rather than freeze the camera. */
static void end_draft_if_due(bn_workspace *workspace, double now_s) {
    bn_take *draft = workspace->draft;
    if (!bn_take_can_lend(draft) || draft->samples[BN_HALF_DIRECT] == 0) return;
    double patience_s = workspace->workforce.ready > 0 ? DRAFT_PATIENCE_S : 0;
    workspace->draft_deadline_s = fmin(workspace->draft_deadline_s, now_s + patience_s);
    if (!bn_take_is_finished(draft) && now_s < workspace->draft_deadline_s) return;
    bn_take *history = workspace->history;
    bn_projector_show_draft(workspace->projector, draft,
                            history && is_same_light(history, draft) ? history : NULL,
                            workspace->spec, workspace->moving);
    set_history(workspace, close_take(workspace, &workspace->draft));
}

/* The staged spec may be older than the newest, so that frames come while a light is dragged. */
static void follow_motion(bn_workspace *workspace, double now_s) {
    const Bn__RenderSpec *spec = workspace->staging.spec;
    if (workspace->draft) end_draft_if_due(workspace, now_s);
    if (workspace->take && bn_take_has_picture(workspace->take)) return;
    bool undrafted = is_watched(workspace) && workspace->staging.prepared &&
                     spec->epoch != workspace->drafted_epoch;
    bool expects_more = is_watched(workspace) && now_s < workspace->changed_s + REST_S;
    workspace->moving = !workspace->take && (undrafted || workspace->draft || expects_more);
    if (!undrafted || workspace->draft || workspace->projector->moving_frames > 1) return;
    workspace->rig->recall_wanted |= !workspace->moving; /* A viewer has come in mid-picture. */
    bn_plan plan = plan_for(workspace, spec, true);
    bn_motion_plan(&workspace->projector->motion, spec->sampling, &plan);
    begin_draft(workspace, plan, now_s);
    workspace->drafted_epoch = spec->epoch;
}

static bool check_memory(const bn_workspace *workspace, bn_error *err) {
    const Bn__Sampling *sampling = workspace->spec->sampling;
    uint64_t needed =
        bn_develop_memory_bytes(sampling->width, sampling->height) +
        bn_manifest_memory_bytes(bn_prepared_scene_manifest(workspace->staging.prepared));
    uint64_t limit = workspace->rig->config.memory_bytes;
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
           now_s < workspace->changed_s + WORKERS_PATIENCE_S + 4 * workspace->staging.load_s;
}

static void begin_take_if_due(bn_workspace *workspace, double now_s) {
    const bn_staging *staging = &workspace->staging;
    const Bn__RenderSpec *spec = workspace->spec;
    if (workspace->moving || !staging->prepared || staging->spec->epoch != spec->epoch ||
        awaits_workers(workspace, now_s) || !check_memory(workspace, &workspace->problem))
        return;
    workspace->take =
        bn_take_create(spec, staging->prepared, plan_for(workspace, spec, false), now_s);
    bn_plan bridge = plan_for(workspace, spec, true);
    if (is_watched(workspace) &&
        bn_motion_plan_bridge(&workspace->projector->motion, spec->sampling, &bridge))
        begin_draft(workspace, bridge, now_s);
}

void bn_workspace_advance(bn_workspace *workspace, bn_workforce workforce, bn_prepared_scene *donor,
                          double now_s) {
    workspace->workforce = workforce;
    bn_staging_follow(&workspace->staging, workspace->rig, workspace->spec, donor, now_s);
    if (workspace->projector) follow_motion(workspace, now_s);
    bn_take *take = workspace->take;
    if (take && !bn_take_is_finished(take)) workspace->render_s += now_s - workspace->advanced_s;
    workspace->advanced_s = now_s;
    if (!take) begin_take_if_due(workspace, now_s);
    if (!(take = workspace->take)) return;

    bn_take_aim(take, workspace->spec->goal, workspace->projector != NULL);
    /* Direct light alone would be a step back from a draft, unless no more is coming. */
    bool has_picture = take->samples[BN_HALF_INDIRECT] > 0 || workforce.ready == 0;
    if (workspace->projector && !workspace->draft && has_picture)
        bn_projector_show_take(workspace->projector, take, workspace->spec, now_s);
}

const Bn__RenderSpec *bn_workspace_view_in_work(const bn_workspace *workspace) {
    return workspace->draft ? workspace->draft->spec : workspace->spec;
}

const char *bn_workspace_failure(const bn_workspace *workspace) {
    const bn_staging *staging = &workspace->staging;
    const bn_workforce *workforce = &workspace->workforce;
    if (staging->spec && !staging->prepared && staging->spec->epoch == workspace->spec->epoch)
        return staging->problem.text;
    if (workspace->problem.text[0]) return workspace->problem.text;
    bool nobody_can = workspace->rig->config.strict && workforce->unable > 0 &&
                      workforce->unable == workforce->connected &&
                      workforce->unable >= workspace->spec->goal->wait_for_workers;
    return nobody_can && !bn_workspace_is_finished(workspace) ? workforce->problem : NULL;
}

bool bn_workspace_is_finished(const bn_workspace *workspace) {
    return workspace->take && !workspace->draft && bn_take_is_finished(workspace->take);
}
