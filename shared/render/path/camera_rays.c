#include "shared/render/path/camera_rays.h"

/* Textures are read at this share of a pixel, since a pixel's samples average them too. */
static const float TEXTURE_SHARPNESS = 0.5f;

bn_span bn_camera_lens_span(const bn_camera *camera, bn_vec2 pixel, bn_vec2 random) {
    bn_span span = {bn_camera_lens_ray(camera, pixel, random)};
    bn_camera_clip(camera, &span.ray, &span.near, &span.far);
    return span;
}

bn_span bn_camera_span(const bn_camera *camera, bn_vec2 pixel) {
    return bn_camera_lens_span(camera, pixel, (bn_vec2){0, 0});
}

bn_cone bn_camera_cone(const bn_camera *camera) {
    float size = TEXTURE_SHARPNESS * camera->pixel_size;
    return camera->orthographic ? (bn_cone){.width = size} : (bn_cone){.spread = size};
}
