#include "services/gateway/workspace/camera.h"

#include <glib.h>
#include <string.h>

#include "services/gateway/base/members.h"
#include "shared/base/message.h"
#include "shared/scene/camera.h"

enum { NAMES_IN_ERROR = 12 };

static const double HALF_FILM_MM = 12;

#define ROW(...) BN_MEMBER(bn_viewpoint, __VA_ARGS__)
static const bn_member MEMBERS[] = {
    ROW(position, BN_FIELD_VECTOR),
    ROW(target, BN_FIELD_VECTOR),
    ROW(up, BN_FIELD_VECTOR),
    ROW(projection, BN_FIELD_WORD, .words = "perspective|orthographic|panorama"),
    ROW(yfov_deg, BN_FIELD_NUMBER, 0.01, 179, .label = "field of view", .unit = "°"),
    ROW(ymag, BN_FIELD_NUMBER, 1e-12, 1e12, .label = "half height",
        .expected = "a length above 0, in metres"),
    ROW(section_height, BN_FIELD_NUMBER, -1e12, 1e12, .nullable = true,
        .label = "height of the section", .expected = "a height in metres"),
    ROW(shift_x, BN_FIELD_NUMBER, -100, 100, .label = "sideways shift"),
    ROW(shift_y, BN_FIELD_NUMBER, -100, 100, .label = "upward shift"),
    ROW(level, BN_FIELD_SWITCH),
    ROW(f_stop, BN_FIELD_NUMBER, 0.01, 1000, .nullable = true, .label = "f-stop"),
    ROW(focus_m, BN_FIELD_NUMBER, 1e-6, 1e12, .nullable = true, .label = "focus",
        .expected = "a distance above 0, in metres"),
    ROW(near_m, BN_FIELD_NUMBER, 0, 1e12, .nullable = true, .label = "near limit",
        .expected = "a distance in metres"),
    ROW(far_m, BN_FIELD_NUMBER, 0, 1e12, .nullable = true, .label = "far limit",
        .expected = "a distance in metres"),
    {{"focal_mm", BN_FIELD_NUMBER, 1, 10000, .label = "focal length", .unit = "mm"}},
    {{"name", BN_FIELD_TEXT}},
    {{"epoch", BN_FIELD_READ_ONLY}},
    {{0}},
};

json_t *bn_json_vec3(const Bn__Vec3 *vector) {
    return json_pack("[fff]", vector->x, vector->y, vector->z);
}

static double unless_zero(double number) { return number ? number : NAN; }

bn_viewpoint bn_viewpoint_of(const Bn__Camera *camera) {
    const Bn__Vec3 *position = camera->position, *target = camera->target, *up = camera->up;
    return (bn_viewpoint){
        .position = {position->x, position->y, position->z},
        .target = {target->x, target->y, target->z},
        .up = {up->x, up->y, up->z},
        .projection = camera->panorama       ? BN_PANORAMA
                      : camera->orthographic ? BN_ORTHOGRAPHIC
                                             : BN_PERSPECTIVE,
        .yfov_deg = camera->yfov_deg,
        .ymag = camera->ymag,
        .section_height = camera->has_section_height ? camera->section_height : NAN,
        .shift_x = camera->shift_x,
        .shift_y = camera->shift_y,
        .level = camera->level,
        .f_stop = unless_zero(camera->f_stop),
        .focus_m = unless_zero(camera->focus_m),
        .near_m = unless_zero(camera->near_m),
        .far_m = unless_zero(camera->far_m),
    };
}

static Bn__Vec3 vector_message(const double v[3]) { return bn_vec3_message(v[0], v[1], v[2]); }

Bn__Camera *bn_viewpoint_message(const bn_viewpoint *camera) {
    Bn__Vec3 position = vector_message(camera->position), target = vector_message(camera->target),
             up = vector_message(camera->up);
    Bn__Camera message = BN__CAMERA__INIT;
    message.position = &position;
    message.target = &target;
    message.up = &up;
    BN_SET(&message, orthographic, camera->projection == BN_ORTHOGRAPHIC);
    BN_SET(&message, panorama, camera->projection == BN_PANORAMA);
    BN_SET(&message, yfov_deg, camera->yfov_deg);
    BN_SET(&message, ymag, camera->ymag);
    BN_SET(&message, shift_x, camera->shift_x);
    BN_SET(&message, shift_y, camera->shift_y);
    BN_SET(&message, level, camera->level);
    BN_SET_UNLESS_NAN(&message, section_height, camera->section_height);
    BN_SET_UNLESS_NAN(&message, f_stop, camera->f_stop);
    BN_SET_UNLESS_NAN(&message, focus_m, camera->focus_m);
    BN_SET_UNLESS_NAN(&message, near_m, camera->near_m);
    BN_SET_UNLESS_NAN(&message, far_m, camera->far_m);
    return bn_message_clone(&message);
}

json_t *bn_viewpoint_json(const bn_viewpoint *camera) { return bn_members_json(MEMBERS, camera); }

static bool pick_named(const Bn__Manifest *manifest, const char *name, bn_viewpoint *out,
                       bn_error *err) {
    g_autoptr(GString) others = g_string_new(NULL);
    for (size_t i = 0; manifest && i < manifest->n_cameras; i++) {
        const char *own = manifest->cameras[i]->name ? manifest->cameras[i]->name : "";
        if (strcmp(own, name) == 0) {
            *out = bn_viewpoint_of(manifest->cameras[i]);
            return true;
        }
        if (i < NAMES_IN_ERROR)
            g_string_append_printf(others, "%s '%s'", i ? "," : "; it has", own);
    }
    return bn_fail(err, "the scene has no camera called '%.100s'%s", name, others->str);
}

bool bn_viewpoint_change(bn_viewpoint *camera, const json_t *changes, const Bn__Manifest *manifest,
                         bn_error *err) {
    bn_viewpoint changed = *camera;
    const char *name = bn_json_string_at(changes, "name");
    if ((name && !pick_named(manifest, name, &changed, err)) ||
        !bn_members_read(MEMBERS, changes, &changed, err))
        return false;
    if (json_object_get(changes, "focal_mm") && json_object_get(changes, "yfov_deg"))
        return bn_fail(err, "give a focal length or a field of view, not both");
    if (bn_json_has_number(changes, "focal_mm"))
        changed.yfov_deg = 360 / M_PI * atan(HALF_FILM_MM / bn_json_number_at(changes, "focal_mm"));
    Bn__Camera *message = bn_viewpoint_message(&changed);
    bool usable = bn_camera_check(message, err);
    bn_message_free(message);
    if (usable) *camera = changed;
    return usable;
}

bool bn_viewpoint_read(const json_t *json, bn_viewpoint *out, bn_error *err) {
    if (!json_object_get(json, "position") || !json_object_get(json, "target"))
        return bn_fail(err, "a camera needs a position and a target");
    Bn__Vec3 zero = bn_vec3_message(0, 0, 0), up = bn_vec3_message(0, 1, 0);
    Bn__Camera defaults = BN__CAMERA__INIT;
    defaults.position = defaults.target = &zero;
    defaults.up = &up;
    *out = bn_viewpoint_of(&defaults);
    return bn_viewpoint_change(out, json, NULL, err);
}
