/* camera.h: from the picture to rays, and back.
 * Units: local space (see bn_manifest_origin); pixels from the top left corner of the picture, so
 *        that the centre of the first is (0.5, 0.5). */
#pragma once

#include "shared/base/error.h"
#include "shared/scene/values.h"

/* Focal lengths and f-stops are those of a full-frame camera, whatever the picture's width. */
#define BN_FILM_HEIGHT_MM 24.0

typedef struct {
    uint32_t width, height;
    bool orthographic, panorama;
    bn_vec3 position, forward, right, down; /* The three axes are unit vectors. */
    /* At a depth of 1; at any depth when orthographic; a row's angle in a panorama. */
    float pixel_size;
    bn_vec2 shift_px;     /* From where `forward` points to the middle of the picture. */
    float lens_radius;    /* 0 for a pinhole. */
    float focus;          /* The depth that is sharp. */
    float near, far;      /* Depths, or distances in a panorama. 0 is no limit. */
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
/* The camera whose whole picture is these rows of the given one's. */
bn_camera bn_camera_rows(const bn_camera *camera, uint32_t top, uint32_t rows);

/* The camera whose pixels lie so far from the given one's. */
static inline bn_camera bn_camera_shifted(bn_camera camera, bn_vec2 pixels) {
    camera.shift_px = (bn_vec2){camera.shift_px.x + pixels.x, camera.shift_px.y + pixels.y};
    return camera;
}

/* `from_axis` is in pixels from where `forward` points. */
bn_vec3 bn_panorama_direction(const bn_camera *camera, bn_vec2 from_axis);
bn_vec2 bn_panorama_place(const bn_camera *camera, bn_vec3 direction);

/* The ray through the middle of the lens. */
static inline bn_ray bn_camera_ray(const bn_camera *camera, bn_vec2 pixel) {
    float x = pixel.x - 0.5f * (float)camera->width + camera->shift_px.x;
    float y = pixel.y - 0.5f * (float)camera->height + camera->shift_px.y;
    if (camera->panorama)
        return (bn_ray){camera->position, bn_panorama_direction(camera, (bn_vec2){x, y})};
    bn_vec3 across = bn_add_scaled(bn_scale(camera->right, x * camera->pixel_size), camera->down,
                                   y * camera->pixel_size);
    if (camera->orthographic) return (bn_ray){bn_add(camera->position, across), camera->forward};
    return (bn_ray){camera->position, bn_normalize(bn_add(camera->forward, across))};
}

/* The ray through the point of the lens that `random`, uniform in the unit square, chooses. */
static inline bn_ray bn_camera_lens_ray(const bn_camera *camera, bn_vec2 pixel, bn_vec2 random) {
    bn_ray ray = bn_camera_ray(camera, pixel);
    if (camera->lens_radius == 0) return ray;
    float radius = camera->lens_radius * sqrtf(random.x), angle = 2 * BN_PI * random.y;
    bn_vec3 on_lens = bn_add_scaled(bn_scale(camera->right, radius * cosf(angle)), camera->down,
                                    radius * sinf(angle));
    bn_vec3 sharp = bn_scale(ray.direction, camera->focus / bn_dot(ray.direction, camera->forward));
    return (bn_ray){bn_add(ray.origin, on_lens), bn_normalize(bn_sub(sharp, on_lens))};
}

/* The distances along a camera ray between which it sees: within the clipping depths, and below
 * the section. It sees nothing if *near is beyond *far. */
static inline void bn_camera_clip(const bn_camera *camera, const bn_ray *ray, float *near,
                                  float *far) {
    *near = 0, *far = INFINITY;
    if (camera->near > 0 || camera->far > 0) {
        float per_depth = camera->panorama ? 1 : 1 / bn_dot(ray->direction, camera->forward);
        *near = camera->near * per_depth;
        if (camera->far > 0) *far = camera->far * per_depth;
    }
    if (camera->section_height == INFINITY) return;
    float room = camera->section_height - ray->origin.y, rise = ray->direction.y;
    if (room < 0 && rise > -1e-12f) *near = 1, *far = 0;
    if (room < 0 && rise <= -1e-12f) *near = bn_max(*near, room / rise);
    if (room >= 0 && rise > 0) *far = bn_min(*far, room / rise);
}

/* False for a point behind the camera. The pixel may lie outside the picture. */
static inline bool bn_camera_project(const bn_camera *camera, bn_vec3 point, bn_vec2 *pixel) {
    bn_vec3 offset = bn_sub(point, camera->position);
    if (camera->panorama) {
        *pixel = bn_panorama_place(camera, offset);
    } else {
        float depth = bn_dot(offset, camera->forward);
        if (depth <= 0) return false;
        float scale = 1 / (camera->pixel_size * (camera->orthographic ? 1 : depth));
        pixel->x = bn_dot(offset, camera->right) * scale;
        pixel->y = bn_dot(offset, camera->down) * scale;
    }
    pixel->x += 0.5f * (float)camera->width - camera->shift_px.x;
    pixel->y += 0.5f * (float)camera->height - camera->shift_px.y;
    return true;
}
