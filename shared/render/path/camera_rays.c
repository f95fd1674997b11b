#include "shared/render/path/camera_rays.h"

/* Textures are read at this share of a pixel, since a pixel's samples average them too. */
static const float TEXTURE_SHARPNESS = 0.5f;

bn_span bn_camera_span(const bn_camera *camera, bn_vec2 pixel) {
    bn_span span = {bn_camera_ray(camera, pixel), 0, INFINITY};
    if (camera->section_height == INFINITY) return span;
    float room = camera->section_height - span.ray.origin.y, rise = span.ray.direction.y;
    if (room < 0 && rise > -1e-12f) span.near = 1, span.far = 0;
    if (room < 0 && rise <= -1e-12f) span.near = room / rise;
    if (room >= 0 && rise > 0) span.far = room / rise;
    return span;
}

bn_cone bn_camera_cone(const bn_camera *camera) {
    float size = TEXTURE_SHARPNESS * camera->pixel_size;
    return camera->orthographic ? (bn_cone){.width = size} : (bn_cone){.spread = size};
}
