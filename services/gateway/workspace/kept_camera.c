#include "services/gateway/workspace/kept_camera.h"

#include "services/gateway/project/follow.h"
#include "services/gateway/store/document.h"
#include "shared/base/log.h"

bool bn_kept_camera_read(const json_t *document, bn_kept_camera *out, bn_error *err) {
    const json_t *camera = json_object_get(document, "camera");
    *out = (bn_kept_camera){camera, .frame = bn_transform_read(json_object_get(document, "frame"))};
    return !camera || bn_viewpoint_read(camera, &out->viewpoint, err);
}

void bn_kept_camera_write(const bn_kept_camera *camera, json_t *document) {
    if (!camera->is_set) return;
    json_object_set_new(document, "camera", bn_viewpoint_json(&camera->viewpoint));
    json_object_set_new(document, "frame", bn_transform_json(camera->frame));
}

void bn_kept_camera_follow(bn_kept_camera *camera, bn_transform frame) {
    bn_transform move = bn_transform_between(camera->frame, frame);
    camera->frame = frame;
    if (!camera->is_set || bn_transform_is_identity(move)) return;
    json_auto_t *before = bn_viewpoint_json(&camera->viewpoint);
    json_auto_t *after = bn_follow_camera(before, move);
    camera->is_set = bn_viewpoint_read(after, &camera->viewpoint, &(bn_error){0});
}

static bool check(const json_t *document, bn_error *err) {
    return bn_kept_camera_read(document, &(bn_kept_camera){0}, err);
}

bool bn_kept_camera_load(const bn_folder *folder, const char *scene_id, bn_kept_camera *out,
                         bn_error *err) {
    g_autofree char *file = bn_item_file(BN_ITEM_SCENE, scene_id, BN_CAMERA_FILE);
    json_auto_t *document = NULL;
    return bn_document_load(folder, file, check, &document, err) &&
           bn_kept_camera_read(document, out, err);
}

void bn_kept_camera_save(const bn_folder *folder, const char *scene_id,
                         const bn_kept_camera *camera) {
    g_autofree char *file = bn_item_file(BN_ITEM_SCENE, scene_id, BN_CAMERA_FILE);
    json_auto_t *document = json_object();
    bn_kept_camera_write(camera, document);
    bn_error err;
    if (!bn_document_save(folder, file, document, &err))
        bn_log("the camera is not kept with its scene: %s", err.text);
}
