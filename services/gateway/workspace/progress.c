#include "services/gateway/workspace/progress.h"

#include "shared/base/message.h"

bn_phase bn_phase_of(const Bn__WorkspaceStatus *shown) {
    switch (shown ? shown->state : BN__WORKSPACE_STATUS__STATE__LOADING) {
    case BN__WORKSPACE_STATUS__STATE__WAITING: return BN_WAITING;
    case BN__WORKSPACE_STATUS__STATE__RENDERING: return BN_RENDERING;
    case BN__WORKSPACE_STATUS__STATE__CONVERGED: return BN_CONVERGED;
    case BN__WORKSPACE_STATUS__STATE__FAILED: return BN_FAILED;
    default: return BN_LOADING;
    }
}

const char *bn_phase_word(bn_phase phase) {
    static const char *const words[] = {"starting",  "loading",   "waiting",
                                        "rendering", "converged", "failed"};
    return words[phase];
}

static bn_phase decide_phase(const bn_progress *progress) {
    const bn_project *project = &progress->now.project;
    if (!project->model) return *project->problem.text ? BN_FAILED : BN_LOADING;
    if (!progress->status) return BN_STARTING;
    bn_phase phase = bn_phase_of(progress->latest);
    bool is_late =
        !progress->shown || progress->shown->display_revision != progress->now.display_revision;
    if (is_late && phase == BN_CONVERGED) return BN_RENDERING;
    return is_late && phase == BN_FAILED ? BN_LOADING : phase;
}

bn_progress bn_progress_read(bn_workspace *workspace, bn_renderer *renderer) {
    bn_progress progress = {0};
    progress.status = bn_renderer_status(renderer, 0, &progress.problem);
    progress.now = bn_workspace_read(workspace);
    const Bn__WorkspaceStatus *reported =
        bn_status_of_workspace(progress.status, BN_LIVE_WORKSPACE);
    if (reported && reported->epoch >= progress.now.project_epoch) progress.latest = reported;
    if (reported && reported->epoch == progress.now.epoch) progress.shown = reported;
    progress.phase = decide_phase(&progress);
    if (progress.shown && progress.shown->problem)
        bn_error_set(&progress.problem, "%s", progress.shown->problem);
    if (!*progress.problem.text || !progress.now.project.model)
        progress.problem = progress.now.project.problem;
    return progress;
}

void bn_progress_clear(bn_progress *progress) {
    bn_workspace_state_clear(&progress->now);
    bn_message_free(progress->status);
}
