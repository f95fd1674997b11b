#include "services/direct/workspace/admission.h"

#include <string.h>

#define RAISE_THE_LIMIT                                                                            \
    "raise the memory limit (--memory-mb, or direct.resources.limits.memory in the chart)"

static const double ASK_AGAIN_S = 0.2;
/* The parts of the budget that one still may take: in one piece, and in bands. */
static const double WHOLE_STILL_PART = 0.5, BANDED_STILL_PART = 0.25;

static double in_mb(uint64_t bytes) { return ceil((double)bytes / 1e6); }

static bn_memory_holder holder_of(const bn_direct_workspace *workspace) {
    const bn_scene_choice *scenes = &workspace->scenes;
    bn_memory_holder holder = {.own_bytes = workspace->reserved.bytes,
                               .pinned = bn_direct_workspace_is_watched(workspace) ||
                                         !bn_direct_workspace_is_streamed(workspace) ||
                                         (workspace->render && workspace->render->references > 1),
                               .working = workspace->reserved.bytes > 0 &&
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
    bn_memory_holder *holders = g_new(bn_memory_holder, count + 1);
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

static bn_memory_verdict claim(const bn_admission *admission, bn_direct_workspace *workspace,
                               bn_memory_holder wanted, double now_s) {
    GPtrArray *all = admission->workspaces;
    g_autofree bn_memory_holder *holders = list_holders(admission);
    guint claimant = 0;
    g_ptr_array_find(all, workspace, &claimant);
    holders[claimant] = wanted;
    bn_memory_verdict verdict = bn_memory_plan(holders, all->len + 1, claimant,
                                               admission->context->config.budget_bytes, now_s);
    for (guint i = 0; i < all->len; i++)
        if (holders[i].must_sleep) bn_direct_workspace_sleep(all->pdata[i]);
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
    uint32_t saved = bn_render_saved_band_rows(admission->context, workspace->spec);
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
        return (bn_reservation){shape, scene->memory.id, shape.height, bn_stream_footprint(shape)};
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

static bool reserve(const bn_admission *admission, bn_direct_workspace *workspace,
                    const bn_cached_scene *scene, double now_s) {
    bn_reservation reservation = plan_reservation(admission, workspace, scene);
    bn_memory_holder wanted = holder_of(workspace);
    wanted.own_bytes = reservation.bytes;
    wanted.scenes[1] = scene->memory;
    bn_memory_verdict verdict = claim(admission, workspace, wanted, now_s);
    if (verdict != BN_MEMORY_FITS && wanted.scenes[0].id &&
        wanted.scenes[0].id != scene->memory.id) {
        /* The old scene must go first. Its last frame stays on show. */
        bn_direct_workspace_free_pictures(workspace);
        bn_scene_choice_drop_shown(&workspace->scenes);
        wanted.scenes[0] = (bn_scene_memory){0};
        verdict = claim(admission, workspace, wanted, now_s);
    }
    if (verdict == BN_MEMORY_FITS) {
        workspace->reserved = reservation;
        workspace->shortage = (bn_error){0};
        return true;
    }
    g_autofree char *what = g_strdup_printf("a picture of %ux%u of this scene",
                                            reservation.shape.width, reservation.shape.height);
    explain(admission, verdict, what, reservation.bytes + scene->memory.bytes,
            &workspace->shortage);
    bn_direct_workspace_free_pictures(workspace);
    workspace->ask_again_s = verdict == BN_MEMORY_MUST_WAIT ? now_s + ASK_AGAIN_S : INFINITY;
    return false;
}

static bool is_reserved(const bn_direct_workspace *workspace, const bn_cached_scene *scene) {
    bn_picture_shape shape = bn_shape_of(workspace->spec);
    return memcmp(&shape, &workspace->reserved.shape, sizeof shape) == 0 &&
           (!scene || scene->memory.id == workspace->reserved.scene);
}

void bn_admit(const bn_admission *admission, bn_direct_workspace *workspace, double now_s) {
    bn_scene_choice *scenes = &workspace->scenes;
    bn_cached_scene *scene = scenes->next ?: scenes->shown;
    if (scene->state == BN_SCENE_MEASURING || scene->state == BN_SCENE_FAILED) {
        if (!is_reserved(workspace, NULL)) bn_direct_workspace_free_pictures(workspace);
        workspace->reserved.scene = 0; /* Others may take its room meanwhile. */
        return;
    }
    bool reserved = is_reserved(workspace, scene);
    if (!reserved && now_s < workspace->ask_again_s) return;
    bool admitted = reserved || reserve(admission, workspace, scene, now_s);
    scenes->next_declined = !admitted && scenes->next;
    if (admitted && scene->state == BN_SCENE_MEASURED)
        bn_scene_cache_load(admission->scenes, scene, scenes->shown);
    if (!reserved) bn_scene_cache_make_room(admission->scenes, bn_admission_count(admission));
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
