/* kept_camera.h: a camera in a document, as its members "camera" and "frame". */
#pragma once

#include "services/gateway/workspace/private.h"

/* A document without a camera, or NULL, gives one that is not set. */
bool bn_kept_camera_read(const json_t *document, bn_kept_camera *out, bn_error *err);
void bn_kept_camera_write(const bn_kept_camera *camera, json_t *document);
/* Brings it into another frame of the same design. If it would be unusable there, it is unset. */
void bn_kept_camera_follow(bn_kept_camera *camera, bn_transform frame);

/* The one that was last left with the scene. */
bool bn_kept_camera_load(const bn_folder *folder, const char *scene_id, bn_kept_camera *out,
                         bn_error *err);
void bn_kept_camera_save(const bn_folder *folder, const char *scene_id,
                         const bn_kept_camera *camera);
