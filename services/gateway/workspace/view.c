#include "services/gateway/workspace/view.h"

#include "services/gateway/edits/edits.h"
#include "services/gateway/workspace/camera.h"
#include "services/gateway/workspace/settings.h"
#include "shared/base/message.h"

Bn__Lighting *bn_project_lighting(const bn_project *project) {
    return bn_edits_lighting(project->edits, project->model->manifest,
                             project->map ? &project->map->ref : NULL);
}

Bn__RenderSpec *bn_view_make(const bn_view_parts *parts) {
    Bn__Revisions revisions = BN__REVISIONS__INIT;
    Bn__Sampling sampling = bn_settings_sampling(parts->settings);
    Bn__Goal goal = bn_settings_goal(parts->settings, parts->workers);
    Bn__Gather gather;
    Bn__Display display = bn_settings_display(parts->settings, &gather);

    Bn__RenderSpec view = BN__RENDER_SPEC__INIT;
    view.workspace = (char *)parts->workspace;
    view.revisions = &revisions;
    view.scene = (Bn__BlobRef *)&parts->model->ref;
    view.lighting = (Bn__Lighting *)parts->lighting;
    view.camera = bn_camera_message(parts->camera);
    view.sampling = &sampling;
    view.goal = &goal;
    view.display = &display;
    Bn__RenderSpec *whole = bn_message_clone(&view);
    bn_message_free(view.camera);
    return whole;
}

bn_view_change bn_view_succeed(Bn__RenderSpec *view, const Bn__RenderSpec *before,
                               uint64_t next_epoch) {
    Bn__Revisions *revisions = view->revisions;
    if (!before) {
        view->epoch = revisions->geometry = revisions->lighting = revisions->camera = next_epoch;
        revisions->display = next_epoch;
        return BN_VIEW_VOIDED;
    }
    bool geometry = !bn_message_equal(view->scene, before->scene);
    bool lighting = !bn_message_equal(view->lighting, before->lighting);
    bool camera = !bn_message_equal(view->camera, before->camera) ||
                  !bn_message_equal(view->sampling, before->sampling) ||
                  view->goal->quality != before->goal->quality;
    bool display = !bn_message_equal(view->display, before->display) ||
                   !bn_message_equal(view->goal, before->goal);
    bool voided = geometry || lighting || camera;

    view->epoch = voided ? next_epoch : before->epoch;
    revisions->geometry = geometry ? next_epoch : before->revisions->geometry;
    revisions->lighting = lighting ? next_epoch : before->revisions->lighting;
    revisions->camera = camera ? next_epoch : before->revisions->camera;
    revisions->display = before->revisions->display + display;
    return voided ? BN_VIEW_VOIDED : display ? BN_VIEW_REDISPLAYED : BN_VIEW_SAME;
}
