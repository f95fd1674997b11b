#include "shared/scene/camera.h"

static const double FARTHEST = 1e12, SHORTEST = 1e-12, MOST_SHIFT = 100;
static const double WIDEST_F_STOP = 0.01, NARROWEST_F_STOP = 1e6;
/* The sine of 60 degrees. A steeper camera looks at the floor or the ceiling, where no shift makes
 * a useful picture, so it is not levelled. */
static const float STEEPEST_LEVELLED = 0.866f;

static bool in_reach(const Bn__Vec3 *v) {
    return fabs(v->x) <= FARTHEST && fabs(v->y) <= FARTHEST && fabs(v->z) <= FARTHEST;
}

static bool is_depth(double metres) { return metres >= 0 && metres <= FARTHEST; }

static bool check_place(const Bn__Camera *camera, bn_error *err) {
    if (!in_reach(camera->position) || !in_reach(camera->target) || !in_reach(camera->up))
        return bn_fail(err, "the camera's coordinates must be within %g of 0", FARTHEST);
    bn_vec3 sight = bn_vec3_between(camera->position, camera->target);
    bn_vec3 up = bn_vec3_of(camera->up);
    if (bn_length(sight) < SHORTEST)
        return bn_fail(err, "the camera's target must differ from its position");
    if (bn_length(up) < SHORTEST ||
        bn_length(bn_cross(bn_normalize(sight), bn_normalize(up))) < 1e-5f)
        return bn_fail(err, "the camera's up must not be zero or lie along the line of sight");
    return true;
}

static bool check_lens(const Bn__Camera *camera, bn_error *err) {
    if (camera->panorama && camera->orthographic)
        return bn_fail(err, "a camera cannot be both parallel and a panorama");
    if (!(camera->yfov_deg >= 0.01 && camera->yfov_deg <= 179))
        return bn_fail(err, "the field of view must be from 0.01 to 179 degrees");
    if (!(camera->ymag >= SHORTEST && camera->ymag <= FARTHEST))
        return bn_fail(err, "half the height in view must be from %g to %g m", SHORTEST, FARTHEST);
    if (!(fabs(camera->shift_x) <= MOST_SHIFT && fabs(camera->shift_y) <= MOST_SHIFT))
        return bn_fail(err, "the lens can shift by at most %g picture heights", MOST_SHIFT);
    if (camera->f_stop != 0 &&
        !(camera->f_stop >= WIDEST_F_STOP && camera->f_stop <= NARROWEST_F_STOP))
        return bn_fail(err, "the f-stop must be from %g to %.0f", WIDEST_F_STOP, NARROWEST_F_STOP);
    if (!is_depth(camera->focus_m) || (camera->focus_m > 0 && camera->focus_m < SHORTEST))
        return bn_fail(err, "the distance in focus must be from %g to %g m", SHORTEST, FARTHEST);
    return true;
}

static bool check_clipping(const Bn__Camera *camera, bn_error *err) {
    if (!is_depth(camera->near_m) || !is_depth(camera->far_m))
        return bn_fail(err, "the clipping distances must be from 0 to %g m", FARTHEST);
    if (camera->far_m > 0 && camera->far_m <= camera->near_m)
        return bn_fail(err, "the far clipping distance must be beyond the near one");
    if (!(fabs(camera->section_height) <= FARTHEST))
        return bn_fail(err, "the section height must be within %g of 0", FARTHEST);
    return true;
}

bool bn_camera_check(const Bn__Camera *camera, bn_error *err) {
    return check_place(camera, err) && check_lens(camera, err) && check_clipping(camera, err);
}

static void aim(bn_camera *camera, bn_vec3 forward, bn_vec3 up) {
    camera->forward = forward;
    camera->right = bn_normalize(bn_cross(forward, up));
    camera->down = bn_cross(forward, camera->right);
}

/* Looking straight down, the heading is towards the top of the picture; straight up, its bottom. */
static void aim_at_horizon(bn_camera *camera) {
    bn_vec3 heading = bn_v3(camera->forward.x, 0, camera->forward.z);
    if (bn_length(heading) < 1e-5f)
        heading = bn_scale(bn_v3(camera->down.x, 0, camera->down.z), camera->forward.y);
    aim(camera, bn_normalize(heading), bn_v3(0, 1, 0));
}

static void fit_perspective(bn_camera *made, const Bn__Camera *camera, bn_vec3 sight) {
    double half_height = tan(camera->yfov_deg * M_PI / 360);
    made->pixel_size = (float)(2 * half_height / made->height);
    if (camera->level && fabsf(made->forward.y) <= STEEPEST_LEVELLED) {
        aim_at_horizon(made);
        made->shift_px.y -= sight.y / bn_dot(sight, made->forward) / made->pixel_size;
    }
    double focal_length_m = BN_FILM_HEIGHT_MM / 1000 / (2 * half_height);
    if (camera->f_stop > 0) made->lens_radius = (float)(focal_length_m / camera->f_stop / 2);
    made->focus = camera->focus_m > 0 ? (float)camera->focus_m : bn_dot(sight, made->forward);
}

bn_camera bn_camera_make(const Bn__Camera *camera, const Bn__Vec3 *origin, uint32_t width,
                         uint32_t height) {
    bn_camera made = {
        .width = width,
        .height = height,
        .orthographic = camera->orthographic,
        .panorama = camera->panorama,
        .position = bn_vec3_between(origin, camera->position),
        .near = (float)camera->near_m,
        .far = (float)camera->far_m,
        .section_height =
            camera->has_section_height ? (float)(camera->section_height - origin->y) : INFINITY,
    };
    bn_vec3 sight = bn_vec3_between(camera->position, camera->target);
    aim(&made, bn_normalize(sight), bn_normalize(bn_vec3_of(camera->up)));
    if (camera->panorama) {
        aim_at_horizon(&made);
        made.pixel_size = BN_PI / (float)height;
        return made;
    }
    made.shift_px =
        (bn_vec2){(float)(camera->shift_x * height), (float)(-camera->shift_y * height)};
    if (camera->orthographic)
        made.pixel_size = (float)(2 * camera->ymag / height);
    else
        fit_perspective(&made, camera, sight);
    return made;
}

bn_camera bn_camera_rows(const bn_camera *camera, uint32_t top, uint32_t rows) {
    bn_camera band = *camera;
    band.height = rows;
    band.shift_px.y += (float)top + 0.5f * ((float)rows - (float)camera->height);
    return band;
}

bn_vec3 bn_panorama_direction(const bn_camera *camera, bn_vec2 from_axis) {
    float turn = 2 * BN_PI * from_axis.x / (float)camera->width;
    float dip = from_axis.y * camera->pixel_size;
    bn_vec3 level = bn_add_scaled(bn_scale(camera->forward, cosf(turn)), camera->right, sinf(turn));
    return bn_add_scaled(bn_scale(level, cosf(dip)), camera->down, sinf(dip));
}

bn_vec2 bn_panorama_place(const bn_camera *camera, bn_vec3 direction) {
    float ahead = bn_dot(direction, camera->forward), aside = bn_dot(direction, camera->right);
    float turn = atan2f(aside, ahead);
    float dip = atan2f(bn_dot(direction, camera->down), hypotf(ahead, aside));
    return (bn_vec2){turn / (2 * BN_PI) * (float)camera->width, dip / camera->pixel_size};
}
