/* camera.h: where a workspace or a saved view looks from. scene.proto's Camera explains the
 * members; lengths are metres, and NaN stands for the API's null. */
#pragma once

#include "proto/scene.pb-c.h"
#include "services/gateway/base/json.h"

typedef enum { BN_PERSPECTIVE, BN_ORTHOGRAPHIC, BN_PANORAMA } bn_projection;

typedef struct {
    double position[3], target[3], up[3];
    int projection; /* A bn_projection. */
    double yfov_deg, ymag, section_height;
    double shift_x, shift_y;
    bool level;
    double f_stop, focus_m, near_m, far_m;
} bn_viewpoint;

bn_viewpoint bn_viewpoint_of(const Bn__Camera *camera);
/* For bn_message_free. */
Bn__Camera *bn_viewpoint_message(const bn_viewpoint *camera);

json_t *bn_viewpoint_json(const bn_viewpoint *camera);
/* Applies the changes, whose "name" first picks one of the manifest's cameras. Either may be NULL.
 * If the result is no usable camera, nothing changes. */
bool bn_viewpoint_change(bn_viewpoint *camera, const json_t *changes, const Bn__Manifest *manifest,
                         bn_error *err);
/* From JSON that has at least a position and a target. */
bool bn_viewpoint_read(const json_t *json, bn_viewpoint *out, bn_error *err);

json_t *bn_json_vec3(const Bn__Vec3 *vector);
