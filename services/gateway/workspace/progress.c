#include "services/gateway/workspace/progress.h"

#include "shared/base/message.h"

bn_phase bn_phase_of(const Bn__WorkspaceStatus *shown) {
    switch (shown ? shown->state : BN__WORKSPACE_STATUS__STATE__LOADING) {
    case BN__WORKSPACE_STATUS__STATE__WAITING: return BN_WAITING;
    case BN__WORKSPACE_STATUS__STATE__RENDERING: return BN_RENDERING;
    case BN__WORKSPACE_STATUS__STATE__CONVERGED: return BN_CONVERGED;
    case BN__WORKSPACE_STATUS__STATE__FAILED: return BN_FAILED;
    case BN__WORKSPACE_STATUS__STATE__ASLEEP: return BN_ASLEEP;
    default: return BN_LOADING;
    }
}

/* Asking about a picture wakes it, so whoever reads this word finds it loading. */
const char *bn_phase_word(bn_phase phase) {
    static const char *const words[] = {"starting",  "loading", "waiting", "rendering",
                                        "converged", "failed",  "loading"};
    return words[phase];
}

static bn_phase decide_phase(const bn_progress *progress) {
    const bn_workspace_state *now = &progress->now;
    if (!now->awake) return BN_ASLEEP;
    if (!now->scene) return *now->problem.text ? BN_FAILED : BN_LOADING;
    if (!now->scene->model) return BN_FAILED;
    if (!progress->status) return BN_STARTING;
    bn_phase phase = bn_phase_of(progress->latest);
    bool is_late = !progress->shown || progress->shown->display_revision != now->display_revision;
    if (is_late && phase == BN_CONVERGED) return BN_RENDERING;
    return is_late && phase > BN_CONVERGED ? BN_LOADING : phase;
}

bn_progress bn_progress_by(bn_workspace *workspace, const Bn__Status *status) {
    bn_progress progress = {bn_workspace_read(workspace), status};
    const bn_workspace_state *now = &progress.now;
    const Bn__WorkspaceStatus *reported =
        bn_status_of_workspace(status, bn_workspace_name(workspace));
    if (reported && reported->epoch >= now->scene_epoch) progress.latest = reported;
    if (reported && reported->epoch == now->epoch) progress.shown = reported;
    progress.phase = decide_phase(&progress);
    progress.problem = now->scene ? now->scene->problem : now->problem;
    if (progress.shown && progress.shown->problem)
        bn_error_set(&progress.problem, "%s", progress.shown->problem);
    return progress;
}

bn_progress bn_progress_read(bn_workspace *workspace) {
    bn_error silence;
    Bn__Status *status = bn_renderer_status(bn_workspace_renderer(workspace), 0, &silence);
    bn_progress progress = bn_progress_by(workspace, status);
    progress.own_status = status;
    if (progress.phase == BN_STARTING) progress.problem = silence;
    return progress;
}

void bn_progress_clear(bn_progress *progress) {
    bn_workspace_state_clear(&progress->now);
    bn_message_free(g_steal_pointer(&progress->own_status));
}
