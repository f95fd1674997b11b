#include "services/gateway/workspace/spec.h"

#include "services/gateway/edits/edits.h"
#include "services/gateway/edits/premix.h"
#include "shared/base/message.h"

/* Past this, a film with planes for each group would not fit the default memory. */
enum { MAX_LIVE_GROUP_PIXELS = 9000000 };

Bn__RenderSpec *bn_spec_make(const bn_spec_parts *parts) {
    const bn_edited_scene *scene = parts->scene;
    Bn__Revisions revisions = BN__REVISIONS__INIT;
    Bn__Sampling sampling = bn_settings_sampling(parts->settings);
    Bn__Goal goal = bn_settings_goal(parts->settings, parts->workers);
    Bn__Gather gather;
    Bn__Display display = bn_settings_display(parts->settings, &gather);
    Bn__Share share = BN__SHARE__INIT;

    Bn__RenderSpec spec = BN__RENDER_SPEC__INIT;
    spec.workspace = (char *)parts->workspace;
    spec.revisions = &revisions;
    spec.scene = &scene->model->ref;
    spec.lighting = scene->lighting;
    spec.camera = bn_viewpoint_message(parts->camera);
    spec.sampling = &sampling;
    spec.goal = &goal;
    spec.display = &display;
    spec.share = parts->share ? (Bn__Share *)parts->share : &share;
    Bn__RenderSpec *whole = bn_message_clone(&spec);
    bn_message_free(spec.camera);
    bn_edits_mix(scene->edits, scene->model->manifest, whole->display);
    uint64_t group_pixels =
        (uint64_t)sampling.width * sampling.height * scene->lighting->group_count;
    if (spec.share->streamed && scene->lighting->group_count > 1 &&
        group_pixels > MAX_LIVE_GROUP_PIXELS)
        bn_spec_premix(whole, scene->model->manifest);
    return whole;
}

bool bn_spec_succeed(Bn__RenderSpec *spec, const Bn__RenderSpec *before,
                     atomic_uint_fast64_t *next_epoch) {
    Bn__Revisions *revisions = spec->revisions;
    if (!before) {
        spec->epoch = atomic_fetch_add(next_epoch, 1);
        revisions->geometry = revisions->lighting = revisions->camera = spec->epoch;
        revisions->display = spec->epoch;
        return true;
    }
    bool geometry = !bn_message_equal(spec->scene, before->scene);
    bool lighting = !bn_message_equal(spec->lighting, before->lighting);
    bool camera = !bn_message_equal(spec->camera, before->camera) ||
                  !bn_message_equal(spec->sampling, before->sampling) ||
                  spec->goal->quality != before->goal->quality;
    bool display = !bn_message_equal(spec->display, before->display) ||
                   !bn_message_equal(spec->goal, before->goal) ||
                   !bn_message_equal(spec->share, before->share);
    bool voided = geometry || lighting || camera;

    spec->epoch = voided ? atomic_fetch_add(next_epoch, 1) : before->epoch;
    revisions->geometry = geometry ? spec->epoch : before->revisions->geometry;
    revisions->lighting = lighting ? spec->epoch : before->revisions->lighting;
    revisions->camera = camera ? spec->epoch : before->revisions->camera;
    revisions->display = before->revisions->display + display;
    return voided || display;
}
