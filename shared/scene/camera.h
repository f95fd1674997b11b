/* camera.h: from the picture to rays, and back.
 * Units: local space (see bn_manifest_origin); pixels from the top left corner of the picture, so
 *        that the centre of the first is (0.5, 0.5). */
#pragma once

#include "shared/base/error.h"
#include "shared/scene/values.h"

typedef struct {
    uint32_t width, height;
    bool orthographic;
    bn_vec3 position, forward, right, down; /* The three axes are unit vectors. */
    float pixel_size;     /* At a depth of 1, or at any depth when orthographic. */
    float section_height; /* INFINITY without a section. */
} bn_camera;

typedef struct {
    bn_vec3 origin, direction;
} bn_ray;

/* Whether the numbers are finite and in range, and give the camera an orientation. */
bool bn_camera_check(const Bn__Camera *camera, bn_error *err);
/* `camera` must pass the check. */
bn_camera bn_camera_make(const Bn__Camera *camera, const Bn__Vec3 *origin, uint32_t width,
                         uint32_t height);

static inline bn_ray bn_camera_ray(const bn_camera *camera, bn_vec2 pixel) {
    float x = (pixel.x - 0.5f * (float)camera->width) * camera->pixel_size;
    float y = (pixel.y - 0.5f * (float)camera->height) * camera->pixel_size;
    bn_vec3 across = bn_add_scaled(bn_scale(camera->right, x), camera->down, y);
    if (camera->orthographic) return (bn_ray){bn_add(camera->position, across), camera->forward};
    return (bn_ray){camera->position, bn_normalize(bn_add(camera->forward, across))};
}

/* False for a point behind the camera. The pixel may lie outside the picture. */
static inline bool bn_camera_project(const bn_camera *camera, bn_vec3 point, bn_vec2 *pixel) {
    bn_vec3 offset = bn_sub(point, camera->position);
    float depth = bn_dot(offset, camera->forward);
    if (depth <= 0) return false;
    float scale = 1 / (camera->pixel_size * (camera->orthographic ? 1 : depth));
    pixel->x = bn_dot(offset, camera->right) * scale + 0.5f * (float)camera->width;
    pixel->y = bn_dot(offset, camera->down) * scale + 0.5f * (float)camera->height;
    return true;
}
