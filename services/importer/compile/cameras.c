/* The file's cameras, and one that frames a model that has none. */
#include <string.h>

#include "services/importer/compile/steps.h"
#include "shared/scene/camera.h"
#include "shared/scene/scene.h"

/* The model fits a square picture, and so any wider one. */
static const float FRAMING_YFOV_DEG = 35, FRAMING_MARGIN = 1.08f;

static Bn__Vec3 message_of(bn_point p) { return bn_vec3_message(p.at[0], p.at[1], p.at[2]); }

static Bn__Vec3 step_from(const Bn__Vec3 *from, bn_vec3 direction, double length) {
    return bn_vec3_message(from->x + direction.x * length, from->y + direction.y * length,
                           from->z + direction.z * length);
}

static bn_vec3 towards(const Bn__Camera *camera, bn_point point) {
    Bn__Vec3 to = message_of(point);
    return bn_vec3_between(camera->position, &to);
}

/* A clipping plane that cuts nothing off is dropped, or it would once the designer moves. */
static void settle_clipping(const bn_compiling *c, Bn__Camera *camera, bn_vec3 forward) {
    const Bn__Vec3 *low = c->manifest->bounds_min, *high = c->manifest->bounds_max;
    bn_extent whole = {{{low->x, low->y, low->z}}, {{high->x, high->y, high->z}}};
    float nearest = INFINITY, farthest = -INFINITY;
    for (int corner = 0; corner < 8; corner++) {
        float depth = bn_dot(towards(camera, bn_extent_corner(whole, corner)), forward);
        nearest = bn_min(nearest, depth);
        farthest = bn_max(farthest, depth);
    }
    camera->near_m *= c->raw->convention.unit_metres;
    camera->far_m *= c->raw->convention.unit_metres;
    if (c->raw->exact) return;
    if (!(camera->near_m > fmax(nearest, 0) && camera->near_m < farthest)) camera->near_m = 0;
    if (!(camera->far_m > fmax(nearest, camera->near_m) && camera->far_m < farthest))
        camera->far_m = 0;
}

/* The target goes about as deep as the subject's middle, since a viewer orbits around it. */
static bool settle(const bn_compiling *c, Bn__Camera *camera) {
    bn_vec3 forward =
        bn_affine_direction(&c->to_world, bn_vec3_between(camera->position, camera->target));
    bn_compile_move_point(c, camera->position);
    bn_compile_turn_direction(c, camera->up);
    camera->ymag *= c->raw->convention.unit_metres;
    settle_clipping(c, camera, forward);
    float depth = bn_dot(towards(camera, bn_extent_centre(c->subject.extent)), forward);
    float size = bn_max(bn_length(bn_extent_size(c->subject.extent)), 1e-9f);
    *camera->target = step_from(camera->position, forward, bn_max(depth, 0.2f * size));
    return bn_camera_check(camera, &(bn_error){0});
}

/* Whether all of the subject lies behind the camera, or beyond one edge of a wide picture. */
static bool looks_away(const bn_compiling *c, const Bn__Camera *camera) {
    enum { WIDTH = 16, HEIGHT = 9 };
    bn_camera lens = bn_camera_make(camera, camera->position, WIDTH, HEIGHT);
    unsigned beyond = ~0u;
    for (int corner = 0; corner < 8; corner++) {
        bn_vec3 at = towards(camera, bn_extent_corner(c->subject.extent, corner));
        float x = bn_dot(at, lens.right), y = bn_dot(at, lens.down),
              depth = bn_dot(at, lens.forward);
        float half_pixel = lens.pixel_size * (lens.orthographic ? 1 : depth) / 2;
        beyond &= (depth < 0) | (x > WIDTH * half_pixel) << 1 | (-x > WIDTH * half_pixel) << 2 |
                  (y > HEIGHT * half_pixel) << 3 | (-y > HEIGHT * half_pixel) << 4;
    }
    return beyond != 0;
}

/* From the front, which is +Z; and from above, the side or behind if there is little to see. */
static bn_vec3 best_side(const bn_subject *subject, bool lit_from_within) {
    static const struct {
        int axis, side;
        bn_vec3 back;
    } SIDES[] = {{2, 1, {0.35f, 0.3f, 1}},   {1, 1, {0.2f, 1, 0.8f}},  {0, 1, {1, 0.2f, 0.3f}},
                 {2, 0, {-0.35f, 0.3f, -1}}, {0, 0, {-1, 0.2f, 0.3f}}, {1, 0, {0.2f, -1, 0.8f}}};
    const float little = 0.1f;
    double most = 0;
    for (size_t i = 0; i < BN_COUNT(SIDES); i++)
        most = fmax(most, subject->facing[SIDES[i].axis][SIDES[i].side]);
    size_t best = 0;
    while (best + 1 < BN_COUNT(SIDES) &&
           subject->facing[SIDES[best].axis][SIDES[best].side] < little * most)
        best++;
    bn_vec3 size = bn_extent_size(subject->extent), back = SIDES[best].back;
    bool is_panel = size.z < little * bn_min(size.x, size.y);
    return SIDES[best].axis == 2 && (is_panel || lit_from_within) ? bn_v3(0, 0, back.z) : back;
}

static Bn__Camera *frame_subject(const bn_compiling *c) {
    bn_vec3 size = bn_extent_size(c->subject.extent);
    bool lit_from_within = c->manifest->environment->kind == BN__ENVIRONMENT__KIND__NONE;
    bn_vec3 back = bn_normalize(best_side(&c->subject, lit_from_within));
    bn_vec3 right = bn_normalize(bn_cross(bn_v3(0, 1, 0), back)), up = bn_cross(back, right);
    float slope = tanf(bn_radians(FRAMING_YFOV_DEG / 2)) / FRAMING_MARGIN;
    float distance = bn_max(bn_length(size), 1e-9f) / 2;
    for (int i = 0; i < 8; i++) {
        bn_vec3 corner =
            bn_mul(size, bn_v3(i & 1 ? 0.5f : -0.5f, i & 2 ? 0.5f : -0.5f, i & 4 ? 0.5f : -0.5f));
        float off_axis = bn_max(fabsf(bn_dot(corner, up)), fabsf(bn_dot(corner, right)));
        distance = bn_max(distance, bn_dot(corner, back) + off_axis / slope);
    }
    Bn__Camera *camera = bn_raw_add_camera(c->raw, "Overview", &BN_AFFINE_IDENTITY);
    *camera->target = message_of(bn_extent_centre(c->subject.extent));
    *camera->position = step_from(camera->target, back, distance);
    camera->yfov_deg = FRAMING_YFOV_DEG;
    camera->ymag = distance * slope * FRAMING_MARGIN;
    return camera;
}

void bn_compile_cameras(bn_compiling *c) {
    bn_raw_scene *raw = c->raw;
    Bn__Manifest *manifest = c->manifest;
    manifest->cameras = bn_raw_alloc(raw, raw->cameras.count + 1, sizeof(Bn__Camera *));
    for (size_t i = 0; i < raw->cameras.count; i++) {
        Bn__Camera *camera = raw->cameras.items[i];
        if (settle(c, camera))
            manifest->cameras[manifest->n_cameras++] = camera;
        else
            bn_raw_note(raw, "Dropped the camera \"%s\": its lens or transform is out of range.",
                        camera->name);
    }
    if (manifest->n_cameras == 0)
        bn_raw_note(raw, "The file has no camera, so one was added that frames the model.");
    else if (raw->cameras_may_be_stray && looks_away(c, manifest->cameras[0]))
        bn_raw_note(raw,
                    "The camera \"%s\" looks away from the model, so one was added that frames it.",
                    manifest->cameras[0]->name);
    else
        return;
    if (c->subject.has_strays)
        bn_raw_note(raw, "Some objects lie far from the rest, and are left out of the first view.");
    memmove(manifest->cameras + 1, manifest->cameras, manifest->n_cameras++ * sizeof(Bn__Camera *));
    manifest->cameras[0] = frame_subject(c);
}
