/* The file's cameras, and one that frames a model that has none. */
#include "services/importer/compile/steps.h"
#include "shared/scene/camera.h"
#include "shared/scene/scene.h"

static const float FRAMING_YFOV_DEG = 35, FRAMING_ASPECT = 4.0f / 3, FRAMING_MARGIN = 1.08f;

static Bn__Vec3 centre_of(const Bn__Manifest *manifest) {
    const Bn__Vec3 *low = manifest->bounds_min, *high = manifest->bounds_max;
    return bn_vec3_message((low->x + high->x) / 2, (low->y + high->y) / 2, (low->z + high->z) / 2);
}

static Bn__Vec3 step_from(const Bn__Vec3 *from, bn_vec3 direction, double length) {
    return bn_vec3_message(from->x + direction.x * length, from->y + direction.y * length,
                           from->z + direction.z * length);
}

/* The target goes about as deep as the scene's middle, since a viewer orbits around it. */
static bool settle(const bn_compiling *c, Bn__Camera *camera) {
    bn_vec3 forward =
        bn_affine_direction(&c->to_world, bn_vec3_between(camera->position, camera->target));
    bn_compile_move_point(c, camera->position);
    bn_compile_turn_direction(c, camera->up);
    camera->ymag *= c->raw->unit_metres;
    Bn__Vec3 centre = centre_of(c->manifest);
    float depth = bn_dot(bn_vec3_between(camera->position, &centre), forward);
    *camera->target =
        step_from(camera->position, forward, bn_max(depth, 0.2f * bn_manifest_size(c->manifest)));
    return bn_camera_check(camera, &(bn_error){0});
}

/* From the front, which is +Z; and from the side or above if there is little to see from there. */
static bn_vec3 best_side(bn_vec3 size, bool lit_from_within) {
    const float thin = 0.1f;
    if (size.y < thin * bn_min(size.x, size.z)) return bn_v3(0.2f, 1, 0.8f);
    if (size.x < thin * bn_min(size.y, size.z)) return bn_v3(1, 0.2f, 0.3f);
    if (size.z < thin * bn_min(size.x, size.y) || lit_from_within) return bn_v3(0, 0, 1);
    return bn_v3(0.35f, 0.3f, 1);
}

static Bn__Camera *frame_model(const bn_compiling *c) {
    const Bn__Manifest *manifest = c->manifest;
    bn_vec3 size = bn_vec3_between(manifest->bounds_min, manifest->bounds_max);
    bool lit_from_within = manifest->environment->kind == BN__ENVIRONMENT__KIND__NONE;
    bn_vec3 back = bn_normalize(best_side(size, lit_from_within));
    bn_vec3 right = bn_normalize(bn_cross(bn_v3(0, 1, 0), back)), up = bn_cross(back, right);
    float slope = tanf(bn_radians(FRAMING_YFOV_DEG / 2)) / FRAMING_MARGIN;
    float distance = bn_manifest_size(manifest) / 2;
    for (int i = 0; i < 8; i++) {
        bn_vec3 corner =
            bn_mul(size, bn_v3(i & 1 ? 0.5f : -0.5f, i & 2 ? 0.5f : -0.5f, i & 4 ? 0.5f : -0.5f));
        float off_axis =
            bn_max(fabsf(bn_dot(corner, up)), fabsf(bn_dot(corner, right)) / FRAMING_ASPECT);
        distance = bn_max(distance, bn_dot(corner, back) + off_axis / slope);
    }
    Bn__Camera *camera = bn_raw_add_camera(c->raw, "Overview", &BN_AFFINE_IDENTITY);
    *camera->target = centre_of(manifest);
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
    if (manifest->n_cameras > 0) return;
    manifest->cameras[manifest->n_cameras++] = frame_model(c);
    bn_raw_note(raw, "The file has no camera, so one was added that frames the model.");
}
