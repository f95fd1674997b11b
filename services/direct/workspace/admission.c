#include "services/direct/workspace/admission.h"
#include "shared/base/memory.h"

#include <string.h>

#include "services/direct/accumulate/scratch.h"

#define RAISE_THE_LIMIT                                                                            \
    "raise the memory limit (--memory-mb, or direct.resources.limits.memory in the chart)"

static const double ASK_AGAIN_S = 0.2;
/* So that stills never starve, a watched picture gives up all but its drafts for one, once it is
 * finished or has had its memory so long. */
static const double TURN_S = 30;
/* The parts of the budget that one still may take: in one piece, and in bands. */
static const double WHOLE_STILL_PART = 0.5, BANDED_STILL_PART = 0.25;

static double in_mb(uint64_t bytes) { return ceil((double)bytes / 1e6); }

static bn_memory_holder holder_of(const bn_direct_workspace *workspace) {
    const bn_scene_choice *scenes = &workspace->scenes;
    bn_memory_holder holder = {.own_bytes = workspace->reserved.bytes,
                               .scratch_bytes = workspace->reserved.scratch_bytes,
                               .pinned = bn_direct_workspace_is_watched(workspace) ||
                                         !bn_direct_workspace_is_streamed(workspace) ||
                                         (workspace->render && workspace->render->references > 1),
                               .working = workspace->reserved.band_rows > 0 &&
                                          !bn_direct_workspace_is_finished(workspace) &&
                                          !bn_direct_workspace_failure(workspace),
                               .used_s = workspace->used_s};
    if (scenes->shown) holder.scenes[0] = scenes->shown->memory;
    if (bn_scene_takes_memory(scenes->next)) holder.scenes[1] = scenes->next->memory;
    return holder;
}

/* One for each workspace, and a last one for the images that are being made. */
static bn_memory_holder *list_holders(const bn_admission *admission) {
    guint count = admission->workspaces->len;
    bn_memory_holder *holders = bn_alloc(count + 1, sizeof(bn_memory_holder));
    for (guint i = 0; i < count; i++) holders[i] = holder_of(admission->workspaces->pdata[i]);
    holders[count] =
        (bn_memory_holder){.own_bytes = admission->context->image_bytes, .pinned = true};
    return holders;
}

uint64_t bn_admission_count(const bn_admission *admission) {
    bn_direct_context *context = admission->context;
    g_autofree bn_memory_holder *holders = list_holders(admission);
    context->used_bytes = bn_memory_used(holders, admission->workspaces->len + 1);
    return context->config.budget_bytes - MIN(context->used_bytes, context->config.budget_bytes);
}

static bool may_shrink(const bn_direct_workspace *workspace, double now_s) {
    const bn_render *render = workspace->render;
    return bn_direct_workspace_is_watched(workspace) && workspace->reserved.band_rows &&
           (!render || render->references == 1) &&
           (now_s >= workspace->reserved.since_s + TURN_S ||
            (bn_direct_workspace_is_finished(workspace) &&
             bn_frame_streamer_is_done(workspace->streamer, workspace->spec)));
}

static bn_reservation for_drafts_only(bn_reservation full) {
    return (bn_reservation){
        .shape = full.shape, .scene = full.scene, .bytes = bn_drafts_only_footprint(full.shape)};
}

/* Its last frame stays on show until its spec changes. */
static void shrink(bn_direct_workspace *workspace) {
    bn_reservation smaller = for_drafts_only(workspace->reserved);
    uint64_t drafted_epoch = workspace->drafts.drafted_epoch;
    bn_direct_workspace_free_pictures(workspace);
    workspace->reserved = smaller;
    workspace->drafts.drafted_epoch = drafted_epoch;
}

static bn_memory_verdict claim(const bn_admission *admission, bn_direct_workspace *workspace,
                               bn_memory_holder wanted, double now_s) {
    GPtrArray *all = admission->workspaces;
    g_autofree bn_memory_holder *holders = list_holders(admission);
    guint claimant = 0;
    g_ptr_array_find(all, workspace, &claimant);
    for (guint i = 0; wanted.displaces && i < all->len; i++) {
        const bn_direct_workspace *other = all->pdata[i];
        if (may_shrink(other, now_s))
            holders[i].least_bytes = for_drafts_only(other->reserved).bytes;
    }
    holders[claimant] = wanted;
    bn_memory_verdict verdict = bn_memory_plan(holders, all->len + 1, claimant,
                                               admission->context->config.budget_bytes, now_s);
    for (guint i = 0; i < all->len; i++) {
        if (holders[i].must_sleep) bn_direct_workspace_sleep(all->pdata[i]);
        if (holders[i].must_shrink) shrink(all->pdata[i]);
    }
    return verdict;
}

/* The highest bands within `bytes`, or else the lowest; the whole height if bands save nothing. */
static uint32_t band_rows_within(bn_picture_shape shape, uint64_t bytes) {
    uint32_t rows = BN_FEWEST_BAND_ROWS;
    uint64_t least = bn_still_footprint(shape, rows);
    if (bn_strip_height(shape, rows) == shape.height ||
        least >= bn_still_footprint(shape, shape.height))
        return shape.height;
    while (rows + BN_FEWEST_BAND_ROWS < shape.height &&
           bn_still_footprint(shape, rows + BN_FEWEST_BAND_ROWS) <= MAX(bytes, least))
        rows += BN_FEWEST_BAND_ROWS;
    return rows;
}

/* A still takes bands rather than put anybody to sleep, or keep newcomers out. */
static uint32_t choose_band_rows(const bn_admission *admission,
                                 const bn_direct_workspace *workspace, bn_picture_shape shape,
                                 const bn_cached_scene *scene) {
    double budget = (double)admission->context->config.budget_bytes;
    if (workspace->render) return workspace->render->files.band_rows;
    uint32_t saved = bn_scratch_saved_band_rows(admission->context, workspace->spec);
    if (saved && (double)(bn_still_footprint(shape, saved) + scene->memory.bytes) <= budget)
        return saved;
    double room = (double)(bn_admission_count(admission) + workspace->reserved.bytes) -
                  (bn_scene_takes_memory(scene) ? 0 : (double)scene->memory.bytes);
    if ((double)bn_still_footprint(shape, shape.height) <= fmin(room, WHOLE_STILL_PART * budget))
        return shape.height;
    return band_rows_within(shape, (uint64_t)fmax(fmin(room, BANDED_STILL_PART * budget), 0));
}

static bn_reservation plan_reservation(const bn_admission *admission,
                                       const bn_direct_workspace *workspace,
                                       const bn_cached_scene *scene) {
    bn_picture_shape shape = bn_shape_of(workspace->spec);
    if (bn_direct_workspace_is_streamed(workspace))
        return (bn_reservation){shape, scene->memory.id, shape.height, bn_stream_footprint(shape),
                                bn_frame_scratch_footprint(shape)};
    uint32_t rows = choose_band_rows(admission, workspace, shape, scene);
    return (bn_reservation){shape, scene->memory.id, rows, bn_still_footprint(shape, rows)};
}

static void explain(const bn_admission *admission, bn_memory_verdict verdict, const char *what,
                    uint64_t bytes, bn_error *err) {
    double budget_mb = (double)admission->context->config.budget_bytes / 1e6;
    if (verdict == BN_MEMORY_TOO_LARGE)
        bn_error_raise(
            err, BN_ERR_TOO_LARGE,
            "%s needs %.0f MB, and the direct process has %.0f MB for pictures and scenes: "
            "choose a smaller one, or " RAISE_THE_LIMIT,
            what, in_mb(bytes), budget_mb);
    else
        bn_error_raise(
            err, BN_ERR_UNAVAILABLE,
            "waiting for memory: %s needs %.0f MB, and others are using the rest of the direct "
            "process's %.0f MB. It goes on when they finish or close; or choose a smaller size, "
            "or " RAISE_THE_LIMIT,
            what, in_mb(bytes), budget_mb);
}

static bool is_first_still(const bn_admission *admission, const bn_direct_workspace *workspace) {
    for (guint i = 0; i < admission->workspaces->len; i++) {
        const bn_direct_workspace *other = admission->workspaces->pdata[i];
        if (other != workspace && other->share.queued && other->reserved.bytes) return false;
    }
    return workspace->share.queued;
}

static bn_memory_verdict claim_with_scene(const bn_admission *admission,
                                          bn_direct_workspace *workspace,
                                          bn_reservation reservation, const bn_cached_scene *scene,
                                          double now_s) {
    bn_memory_holder wanted = holder_of(workspace);
    wanted.own_bytes = reservation.bytes;
    wanted.scratch_bytes = reservation.scratch_bytes;
    wanted.scenes[1] = scene->memory;
    wanted.displaces = is_first_still(admission, workspace);
    bn_memory_verdict verdict = claim(admission, workspace, wanted, now_s);
    if (verdict == BN_MEMORY_FITS || !wanted.scenes[0].id ||
        wanted.scenes[0].id == scene->memory.id)
        return verdict;
    /* The old scene must go first. Its last frame stays on show. */
    bn_direct_workspace_free_pictures(workspace);
    bn_scene_choice_drop_shown(&workspace->scenes);
    wanted.scenes[0] = (bn_scene_memory){0};
    return claim(admission, workspace, wanted, now_s);
}

static bool is_same_shape(const bn_direct_workspace *workspace) {
    bn_picture_shape shape = bn_shape_of(workspace->spec);
    return memcmp(&shape, &workspace->reserved.shape, sizeof shape) == 0;
}

static bool covers(const bn_direct_workspace *workspace, const bn_cached_scene *scene) {
    return is_same_shape(workspace) && scene->memory.id == workspace->reserved.scene;
}

/* One that is watched and must wait gets drafts meanwhile, if there is room for those. */
static void reserve(const bn_admission *admission, bn_direct_workspace *workspace,
                    const bn_cached_scene *scene, double now_s) {
    bn_reservation full = plan_reservation(admission, workspace, scene);
    full.since_s = now_s;
    bn_memory_verdict verdict = claim_with_scene(admission, workspace, full, scene, now_s);
    if (verdict == BN_MEMORY_FITS) {
        admission->context->freed_memory |= full.scratch_bytes < workspace->reserved.scratch_bytes;
        workspace->reserved = full;
        workspace->shortage = (bn_error){0};
        return;
    }
    g_autofree char *what =
        g_strdup_printf("a picture of %ux%u of this scene", full.shape.width, full.shape.height);
    explain(admission, verdict, what, full.bytes + full.scratch_bytes + scene->memory.bytes,
            &workspace->shortage);
    workspace->ask_again_s = verdict == BN_MEMORY_MUST_WAIT ? now_s + ASK_AGAIN_S : INFINITY;
    bool gets_drafts = verdict == BN_MEMORY_MUST_WAIT && bn_direct_workspace_is_watched(workspace);
    if (gets_drafts && covers(workspace, scene)) return;
    bn_direct_workspace_free_pictures(workspace);
    bn_reservation least = for_drafts_only(full);
    if (gets_drafts && least.bytes < full.bytes &&
        claim_with_scene(admission, workspace, least, scene, now_s) == BN_MEMORY_FITS)
        workspace->reserved = least;
}

void bn_admit(const bn_admission *admission, bn_direct_workspace *workspace, double now_s) {
    bn_scene_choice *scenes = &workspace->scenes;
    bn_cached_scene *scene = scenes->next ?: scenes->shown;
    if (scene->state == BN_SCENE_MEASURING || scene->state == BN_SCENE_FAILED) {
        if (!is_same_shape(workspace)) bn_direct_workspace_free_pictures(workspace);
        workspace->reserved.scene = 0; /* Others may take its room meanwhile. */
        return;
    }
    bool asks = !(covers(workspace, scene) && workspace->reserved.band_rows) &&
                now_s >= workspace->ask_again_s;
    if (asks) reserve(admission, workspace, scene, now_s);
    bool admitted = covers(workspace, scene);
    scenes->next_declined = !admitted && scenes->next;
    if (admitted && scene->state == BN_SCENE_MEASURED)
        bn_scene_cache_load(admission->scenes, scene, scenes->shown);
    if (asks) bn_scene_cache_make_room(admission->scenes, bn_admission_count(admission));
}

bool bn_admit_image(const bn_admission *admission, bn_direct_workspace *workspace, uint64_t bytes,
                    double now_s, bn_error *err) {
    if (bytes == 0) return true;
    bn_memory_holder wanted = holder_of(workspace);
    wanted.own_bytes += bytes;
    wanted.pinned = true;
    bn_memory_verdict verdict = claim(admission, workspace, wanted, now_s);
    if (verdict != BN_MEMORY_FITS) {
        explain(admission, verdict, "this image", bn_memory_used(&wanted, 1), err);
        return false;
    }
    admission->context->image_bytes += bytes;
    bn_scene_cache_make_room(admission->scenes, bn_admission_count(admission));
    return true;
}
