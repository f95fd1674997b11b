#include "services/direct/workspace/workspaces.h"

#include <string.h>

#include "services/direct/accumulate/scratch.h"

/* A dropped workspace's scene is kept so long, since the next still is likely to be of it too. */
static const double KEEP_SCENE_S = 10;
/* A scene keeps its place on the workers for so long after its last job. */
static const double BUSY_S = 5;

/* While a camera moves, and for a moment after, other workspaces' jobs are short, so that its
 * drafts find room. With many workers they are less so, or their messages would swamp the loop. */
static const double MOTION_MEMORY_S = 2, SHORT_JOB_S = 0.02, JOB_S_PER_EXECUTOR = 0.0004;

void bn_direct_workspaces_init(bn_direct_workspaces *workspaces, bn_direct_context *context) {
    *workspaces = (bn_direct_workspaces){
        .context = context, .scenes = bn_scene_cache_make(context), .all = g_ptr_array_new()};
    workspaces->admission = (bn_admission){context, &workspaces->scenes, workspaces->all};
}

void bn_direct_workspaces_stop(bn_direct_workspaces *workspaces) {
    for (guint i = 0; i < workspaces->all->len; i++)
        bn_direct_workspace_close(workspaces->all->pdata[i], 0);
    g_ptr_array_set_size(workspaces->all, 0);
}

void bn_direct_workspaces_free(bn_direct_workspaces *workspaces) {
    g_ptr_array_unref(workspaces->all);
    bn_scene_cache_free(&workspaces->scenes);
}

bn_direct_workspace *bn_direct_workspaces_find(const bn_direct_workspaces *workspaces,
                                               const char *name) {
    for (guint i = 0; i < workspaces->all->len; i++) {
        bn_direct_workspace *workspace = workspaces->all->pdata[i];
        if (strcmp(workspace->spec->workspace, name) == 0) return workspace;
    }
    return NULL;
}

bool bn_direct_workspaces_show(bn_direct_workspaces *workspaces, const Bn__RenderSpec *spec,
                               double now_s, bn_error *err) {
    bn_direct_workspace *workspace = bn_direct_workspaces_find(workspaces, spec->workspace);
    if (!workspace) {
        if (workspaces->all->len == BN_MAX_WORKSPACES)
            return bn_fail(err, "the direct process holds its limit of %d workspaces",
                           BN_MAX_WORKSPACES);
        workspace = bn_direct_workspace_open(workspaces->context);
        g_ptr_array_add(workspaces->all, workspace);
    }
    return bn_direct_workspace_show(workspace, spec, now_s, err);
}

void bn_direct_workspaces_drop(bn_direct_workspaces *workspaces, const char *name, double now_s) {
    bn_direct_workspace *dropped = bn_direct_workspaces_find(workspaces, name);
    if (!dropped) return;
    if (!dropped->refusal.text[0]) bn_scratch_delete_checkpoint(workspaces->context, dropped->spec);
    g_ptr_array_remove(workspaces->all, dropped);
    bn_direct_workspace_close(dropped, now_s + KEEP_SCENE_S);
}

static bool has_moved_lately(const bn_direct_workspace *workspace, double now_s) {
    return bn_direct_workspace_is_watched(workspace) &&
           now_s < workspace->changed_s + MOTION_MEMORY_S;
}

static void list_if_open(bn_accumulation *accumulation, double now_s, bn_open_work *work) {
    if (!accumulation || !bn_accumulation_wants_work(accumulation)) return;
    accumulation->scene->busy_until_s = now_s + BUSY_S;
    work->queues[work->count++] = &accumulation->queue;
}

static void list_work(bn_direct_workspaces *workspaces, double now_s, bn_open_work *work) {
    bn_direct_context *context = workspaces->context;
    work->count = context->clearing = 0;
    for (guint i = 0; i < workspaces->all->len; i++) {
        bn_direct_workspace *workspace = workspaces->all->pdata[i];
        size_t before = work->count;
        list_if_open(workspace->drafts.draft, now_s, work);
        list_if_open(bn_render_open_band(workspace->render), now_s, work);
        context->clearing += work->count > before && bn_direct_workspace_is_watched(workspace);
    }
    bn_scheduler_weigh(&context->scheduler, work->queues, work->count);
}

void bn_direct_workspaces_advance(bn_direct_workspaces *workspaces, double now_s,
                                  bn_open_work *work) {
    GPtrArray *all = workspaces->all;
    size_t movers = 0;
    for (guint i = 0; i < all->len; i++) { /* The oldest is the first to get memory. */
        bn_direct_workspace *workspace = all->pdata[i];
        if (!bn_direct_workspace_is_active(workspace)) continue;
        bn_scene_choice_follow(&workspace->scenes, &workspaces->scenes, workspace->spec,
                               workspace->lit_scene);
        bn_admit(&workspaces->admission, workspace, now_s);
        movers += has_moved_lately(workspace, now_s);
    }
    double executors = (double)workspaces->context->scheduler.executor_count;
    double short_job_s = CLAMP(JOB_S_PER_EXECUTOR * executors, SHORT_JOB_S, BN_USUAL_JOB_S);
    workspaces->turns++;
    for (guint i = 0; i < all->len; i++) { /* They take turns to be the first to get a frame. */
        bn_direct_workspace *workspace = all->pdata[(workspaces->turns + i) % all->len];
        bool others_move = movers > has_moved_lately(workspace, now_s);
        if (bn_direct_workspace_is_active(workspace))
            bn_direct_workspace_advance(workspace, others_move ? short_job_s : 0, now_s);
    }
    list_work(workspaces, now_s, work);
    bn_scene_cache_tend(&workspaces->scenes, now_s);
}
