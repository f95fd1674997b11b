/* camera.h: a camera as the API and the data folder hold it: a JSON object with every field. */
#pragma once

#include "proto/scene.pb-c.h"
#include "services/gateway/base/json.h"

json_t *bn_json_vec3(const Bn__Vec3 *vector);
json_t *bn_camera_json(const Bn__Camera *camera);
/* `base` with the changes, whose "name" first replaces it with one of the manifest's cameras.
 * `base` and `manifest` may be NULL. Returns NULL if the result is no usable camera. */
json_t *bn_camera_change(const json_t *base, const json_t *changes, const Bn__Manifest *manifest,
                         bn_error *err);
/* A bn_document_reader. */
json_t *bn_camera_read(const json_t *stored, bn_error *err);
/* For bn_message_free. */
Bn__Camera *bn_camera_message(const json_t *camera);
