#include "services/gateway/workspace/spec.h"

#include "services/gateway/edits/edits.h"
#include "services/gateway/workspace/camera.h"
#include "services/gateway/workspace/settings.h"
#include "shared/base/message.h"

static bn_edits_file find_map(void *map, bn_edits_file_kind kind, const char *name) {
    return (bn_edits_file){kind == BN_EDITS_MAP ? map : NULL};
}

Bn__Lighting *bn_project_lighting(const bn_project *project) {
    return bn_edits_lighting(project->edits, project->model->manifest,
                             (bn_edits_files){find_map, project->map ? &project->map->ref : NULL});
}

Bn__RenderSpec *bn_spec_make(const bn_spec_parts *parts) {
    Bn__Revisions revisions = BN__REVISIONS__INIT;
    Bn__Sampling sampling = bn_settings_sampling(parts->settings);
    Bn__Goal goal = bn_settings_goal(parts->settings, parts->workers);
    Bn__Gather gather;
    Bn__Display display = bn_settings_display(parts->settings, &gather);

    Bn__RenderSpec spec = BN__RENDER_SPEC__INIT;
    spec.workspace = (char *)parts->workspace;
    spec.revisions = &revisions;
    spec.scene = (Bn__BlobRef *)&parts->model->ref;
    spec.lighting = (Bn__Lighting *)parts->lighting;
    spec.camera = bn_camera_message(parts->camera);
    spec.sampling = &sampling;
    spec.goal = &goal;
    spec.display = &display;
    Bn__RenderSpec *whole = bn_message_clone(&spec);
    bn_message_free(spec.camera);
    return whole;
}

bn_spec_change bn_spec_succeed(Bn__RenderSpec *spec, const Bn__RenderSpec *before,
                               uint64_t next_epoch) {
    Bn__Revisions *revisions = spec->revisions;
    if (!before) {
        spec->epoch = revisions->geometry = revisions->lighting = revisions->camera = next_epoch;
        revisions->display = next_epoch;
        return BN_SPEC_VOIDED;
    }
    bool geometry = !bn_message_equal(spec->scene, before->scene);
    bool lighting = !bn_message_equal(spec->lighting, before->lighting);
    bool camera = !bn_message_equal(spec->camera, before->camera) ||
                  !bn_message_equal(spec->sampling, before->sampling) ||
                  spec->goal->quality != before->goal->quality;
    bool display = !bn_message_equal(spec->display, before->display) ||
                   !bn_message_equal(spec->goal, before->goal);
    bool voided = geometry || lighting || camera;

    spec->epoch = voided ? next_epoch : before->epoch;
    revisions->geometry = geometry ? next_epoch : before->revisions->geometry;
    revisions->lighting = lighting ? next_epoch : before->revisions->lighting;
    revisions->camera = camera ? next_epoch : before->revisions->camera;
    revisions->display = before->revisions->display + display;
    return voided ? BN_SPEC_VOIDED : display ? BN_SPEC_REDISPLAYED : BN_SPEC_SAME;
}
