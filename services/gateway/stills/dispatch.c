/* dispatch.c: which stills the direct process has, and what its status says of them. */
#include <math.h>

#include "services/gateway/stills/private.h"
#include "shared/base/message.h"

/* The next still loads beside the running one, and takes the workers as they come free. Rendered
 * ones stay until they are stored. */
enum { RENDERED_AT_ONCE = 2, HELD_AT_ONCE = 4 };
/* A still that is too much for the direct process would otherwise end it for ever. */
enum { MOST_LOSSES_WITHOUT_PROGRESS = 6 };
static const double PROGRESS_TO_JUDGE_BY = 0.05;

void bn_stills_dispatch(bn_stills *stills) {
    uint32_t rendering = 0, held = 0;
    for (guint i = 0; i < stills->entries->len; i++) {
        bn_still_entry *entry = stills->entries->pdata[i];
        if (entry->turn == BN_TURN_WAITING) {
            if (rendering >= RENDERED_AT_ONCE || held >= HELD_AT_ONCE) return;
            if (!entry->scene) {
                pthread_cond_signal(&stills->work);
                return;
            }
            Bn__RenderSpec *spec =
                bn_still_spec(entry->record, entry->scene, !stills->config.in_memory);
            bn_renderer_show(stills->config.renderer, spec);
            bn_message_free(spec);
            entry->turn = BN_TURN_RENDERING;
            entry->losses_at_best = bn_renderer_losses(stills->config.renderer);
            stills->revision++;
        }
        rendering += entry->turn == BN_TURN_RENDERING;
        held += entry->turn != BN_TURN_OVER;
    }
}

static const json_t *goal_of(const bn_still_entry *entry) {
    return json_object_get(entry->record, "goal");
}
static bool is_until_clean(const bn_still_entry *entry) {
    return json_is_true(json_object_get(goal_of(entry), "clean"));
}

double bn_stills_seconds_for(const bn_stills *stills, const bn_still_entry *entry) {
    if (entry->turn >= BN_TURN_RENDERED) return 0;
    if (entry->progress >= PROGRESS_TO_JUDGE_BY && !isnan(entry->seconds_left))
        return entry->seconds_left;
    double per_pixel = is_until_clean(entry)
                           ? stills->clean_s_per_pixel
                           : stills->s_per_sample * bn_json_number_at(goal_of(entry), "spp");
    double seconds = per_pixel * bn_still_pixels(entry->record);
    if (isnan(seconds)) seconds = entry->seconds_left;
    double limit_s = bn_json_number_at(goal_of(entry), "seconds");
    return limit_s > 0 ? fmin(seconds, limit_s) : seconds;
}

static void learn_speed(bn_stills *stills, const bn_still_entry *entry,
                        const Bn__WorkspaceStatus *shown) {
    if (shown->progress < PROGRESS_TO_JUDGE_BY || shown->spp == 0) return;
    double pixels = bn_still_pixels(entry->record);
    if (is_until_clean(entry))
        stills->clean_s_per_pixel = (shown->render_s + shown->seconds_left) / pixels;
    else if (shown->state == BN__WORKSPACE_STATUS__STATE__CONVERGED)
        stills->s_per_sample = shown->render_s / shown->spp / pixels;
    else if (!bn_json_number_at(goal_of(entry), "seconds"))
        stills->s_per_sample = (shown->render_s + shown->seconds_left) /
                               bn_json_number_at(goal_of(entry), "spp") / pixels;
}

static void end_rendering(bn_stills *stills, bn_still_entry *entry) {
    entry->turn = BN_TURN_RENDERED;
    pthread_cond_signal(&stills->work);
}

static void follow(bn_stills *stills, bn_still_entry *entry, const Bn__WorkspaceStatus *shown,
                   bool is_first) {
    entry->progress = shown->progress;
    entry->seconds_left = shown->has_seconds_left ? shown->seconds_left : NAN;
    if (is_first) learn_speed(stills, entry, shown);
    if (shown->state == BN__WORKSPACE_STATUS__STATE__FAILED) {
        bn_error_set(&entry->failure, "%s", shown->problem ?: "it could not be rendered");
        end_rendering(stills, entry);
    } else if (shown->state == BN__WORKSPACE_STATUS__STATE__CONVERGED) {
        bn_json_replace(&entry->result, json_pack("{si so so}", "spp", (int)shown->spp, "load_s",
                                                  bn_json_number(true, shown->load_s), "render_s",
                                                  bn_json_number(true, shown->render_s)));
        end_rendering(stills, entry);
    }
}

/* Only the first still in the queue is blamed. */
static void count_losses(bn_stills *stills, bn_still_entry *entry, bool is_first) {
    uint32_t losses = bn_renderer_losses(stills->config.renderer);
    if (!is_first || entry->progress > entry->best_progress) entry->losses_at_best = losses;
    entry->best_progress = fmax(entry->best_progress, entry->progress);
    if (losses - entry->losses_at_best < MOST_LOSSES_WITHOUT_PROGRESS) return;
    bn_error_set(&entry->failure,
                 "the direct process ended %d times with this still: order a smaller one, or raise "
                 "that process's memory limit",
                 MOST_LOSSES_WITHOUT_PROGRESS);
    end_rendering(stills, entry);
}

void bn_stills_observe(bn_stills *stills, const Bn__Status *status) {
    BN_LOCKED(&stills->lock);
    bool is_first = true;
    for (guint i = 0; i < stills->entries->len; i++) {
        bn_still_entry *entry = stills->entries->pdata[i];
        if (entry->turn != BN_TURN_RENDERING) continue;
        const Bn__WorkspaceStatus *shown =
            bn_status_of_workspace(status, bn_still_workspace(entry->record).text);
        if (shown) follow(stills, entry, shown, is_first);
        if (entry->turn == BN_TURN_RENDERING) count_losses(stills, entry, is_first);
        is_first = false;
    }
    bn_stills_dispatch(stills);
}
