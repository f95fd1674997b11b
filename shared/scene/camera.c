#include "shared/scene/camera.h"

static const double FARTHEST = 1e12, SHORTEST = 1e-12;

static bool in_reach(const Bn__Vec3 *v) {
    return fabs(v->x) <= FARTHEST && fabs(v->y) <= FARTHEST && fabs(v->z) <= FARTHEST;
}

bool bn_camera_check(const Bn__Camera *camera, bn_error *err) {
    if (!in_reach(camera->position) || !in_reach(camera->target) || !in_reach(camera->up))
        return bn_fail(err, "the camera's coordinates must be within %g of 0", FARTHEST);
    bn_vec3 sight = bn_vec3_between(camera->position, camera->target);
    bn_vec3 up = bn_vec3_of(camera->up);
    if (bn_length(sight) < SHORTEST)
        return bn_fail(err, "the camera's target must differ from its position");
    if (bn_length(up) < SHORTEST ||
        bn_length(bn_cross(bn_normalize(sight), bn_normalize(up))) < 1e-5f)
        return bn_fail(err, "the camera's up must not be zero or lie along the line of sight");
    if (!(camera->yfov_deg >= 0.01 && camera->yfov_deg <= 179))
        return bn_fail(err, "the camera's yfov_deg must be from 0.01 to 179");
    if (!(camera->ymag >= SHORTEST && camera->ymag <= FARTHEST))
        return bn_fail(err, "the camera's ymag must be from %g to %g", SHORTEST, FARTHEST);
    if (!(fabs(camera->section_height) <= FARTHEST))
        return bn_fail(err, "the section height must be within %g of 0", FARTHEST);
    return true;
}

bn_camera bn_camera_make(const Bn__Camera *camera, const Bn__Vec3 *origin, uint32_t width,
                         uint32_t height) {
    bn_vec3 forward = bn_normalize(bn_vec3_between(camera->position, camera->target));
    bn_vec3 right = bn_normalize(bn_cross(forward, bn_normalize(bn_vec3_of(camera->up))));
    double half_height = camera->orthographic ? camera->ymag : tan(camera->yfov_deg * M_PI / 360);
    return (bn_camera){
        .width = width,
        .height = height,
        .orthographic = camera->orthographic,
        .position = bn_vec3_between(origin, camera->position),
        .forward = forward,
        .right = right,
        .down = bn_cross(forward, right),
        .pixel_size = (float)(2 * half_height / height),
        .section_height =
            camera->has_section_height ? (float)(camera->section_height - origin->y) : INFINITY,
    };
}
