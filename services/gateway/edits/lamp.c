#include "services/gateway/edits/lamp.h"

#include <string.h>

#include "services/gateway/edits/values.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

static const double DEGREE = M_PI / 180, NEW_LUMENS = 800, LEAST_SIDE_M = 1e-3;
static const bn_vec3 DOWN = {0, -1, 0};

typedef struct {
    const char *name;
    Bn__Lamp__Kind kind;
    double width, height; /* Of a new one. */
} lamp_type;

/* Of two types of one kind, the first describes a file's lamps. */
static const lamp_type TYPES[] = {
    {"point", BN__LAMP__KIND__POINT, 0.6, 0.6},
    {"spot", BN__LAMP__KIND__SPOT, 0.6, 0.6},
    {"directional", BN__LAMP__KIND__DIRECTIONAL, 0.6, 0.6},
    {"rectangle", BN__LAMP__KIND__RECTANGLE, 0.6, 0.6},
    {"strip", BN__LAMP__KIND__RECTANGLE, 1.2, 0.02},
    {"disc", BN__LAMP__KIND__DISC, 0.3, 0.3},
};

/* A lamp in a designer's terms. Its output stays the same when its colour or shape changes. */
typedef struct {
    const lamp_type *type;
    Bn__Lamp__Kind
        kind; /* The type's, unless a profile's opening gives a point or spot its shape. */
    Bn__Vec3 position;
    bn_vec3 direction, across, tint;
    double output;         /* Lumens, or lux when directional. Before dimming. */
    double cone_deg, core; /* The whole cone, and the fraction of it that is at full strength. */
    bool smoothstep;
    double width, height, radius;
    const Bn__BlobRef *profile;
    double profile_lumens;
    const json_t *report; /* Of an uploaded profile. */
} fixture;

static bool is_flat(Bn__Lamp__Kind kind) {
    return kind == BN__LAMP__KIND__RECTANGLE || kind == BN__LAMP__KIND__DISC;
}

static double cos_outer(const fixture *lamp) { return cos(lamp->cone_deg * DEGREE / 2); }
static double cos_inner(const fixture *lamp) {
    return cos(lamp->core * lamp->cone_deg * DEGREE / 2);
}

/* The output of a lamp of this shape whose Lamp.intensity is 1. */
static double output_per_intensity(const fixture *lamp) {
    if (lamp->profile) return lamp->profile_lumens;
    double mean_falloff = lamp->smoothstep ? 1.0 / 2 : 1.0 / 3;
    switch (lamp->kind) {
    case BN__LAMP__KIND__POINT: return 4 * M_PI;
    case BN__LAMP__KIND__SPOT:
        return 2 * M_PI *
               (1 - cos_inner(lamp) + (cos_inner(lamp) - cos_outer(lamp)) * mean_falloff);
    case BN__LAMP__KIND__RECTANGLE: return M_PI * lamp->width * lamp->height;
    case BN__LAMP__KIND__DISC: return M_PI * M_PI / 4 * lamp->width * lamp->height;
    default: return 1;
    }
}

/* A datasheet's angle: that of the cone within which a spot has half its peak intensity. */
static double beam_deg(const fixture *lamp) {
    double half_at = lamp->smoothstep ? 0.5 : M_SQRT1_2;
    return 2 * acos(cos_outer(lamp) + half_at * (cos_inner(lamp) - cos_outer(lamp))) / DEGREE;
}

/* As soft a beam as stays within a hemisphere. */
static void set_beam(fixture *lamp, double degrees) {
    double half = cos(degrees * DEGREE / 2), outer = fmax(2 * half - 1, 0);
    lamp->smoothstep = true;
    lamp->cone_deg = 2 * acos(outer) / DEGREE;
    lamp->core = acos(fmin(2 * half - outer, 1)) / acos(outer);
}

static const lamp_type *type_of(const char *name, Bn__Lamp__Kind kind) {
    for (size_t i = 0; i < BN_COUNT(TYPES); i++)
        if (name ? strcmp(TYPES[i].name, name) == 0 : TYPES[i].kind == kind) return &TYPES[i];
    return TYPES;
}

static fixture original_fixture(const Bn__Lamp *original, const lamp_type *type) {
    fixture lamp = {type,
                    type->kind,
                    .direction = DOWN,
                    .across = {1, 0, 0},
                    .tint = {1, 1, 1},
                    .output = NEW_LUMENS,
                    .cone_deg = 60,
                    .core = 0.7,
                    .width = type->width,
                    .height = type->height};
    if (!original) return lamp;
    lamp.kind = original->kind;
    lamp.position = *original->position;
    lamp.direction = bn_vec3_of(original->direction);
    lamp.tint = bn_rgb_or(original->color, lamp.tint);
    lamp.radius = original->radius;
    lamp.profile = original->profile;
    lamp.profile_lumens = original->profile_lumens;
    if (lamp.kind == BN__LAMP__KIND__SPOT && original->outer_cone_deg > 0) {
        lamp.cone_deg = 2 * original->outer_cone_deg;
        lamp.core = original->inner_cone_deg / original->outer_cone_deg;
        lamp.smoothstep = original->smoothstep;
    }
    if (is_flat(lamp.kind)) {
        lamp.width = original->width;
        lamp.height = original->height;
    }
    lamp.output = original->intensity * bn_luminance(lamp.tint) * output_per_intensity(&lamp);
    lamp.kind = type->kind;
    return lamp;
}

/* A fitting that shines both ways from a round opening is a globe; any other is flat. */
static void take_opening(fixture *lamp, const json_t *edit) {
    double width = bn_edit_number(lamp->report, "width", 0),
           height = bn_edit_number(lamp->report, "height", 0);
    if (fmin(width, height) < LEAST_SIDE_M ||
        (!is_flat(lamp->kind) && json_object_get(edit, "radius")))
        return;
    lamp->width = width;
    lamp->height = height;
    if (is_flat(lamp->kind)) return;
    double upward = bn_edit_number(lamp->report, "upward_lumens", 0) / lamp->profile_lumens;
    bool round = json_is_true(json_object_get(lamp->report, "round"));
    lamp->radius = sqrt(width * height / (round ? 4 : M_PI));
    if (!round)
        lamp->kind = BN__LAMP__KIND__RECTANGLE;
    else
        lamp->kind = upward > 0.25 && upward < 0.75 ? BN__LAMP__KIND__POINT : BN__LAMP__KIND__DISC;
}

/* Discharge lamps give less when they lean, by the file's table of [angle, factor]. */
static double tilt_factor(const fixture *lamp) {
    const json_t *table = json_object_get(lamp->report, "tilt");
    double tilt_deg = acosf(bn_clamp(-lamp->direction.y, -1, 1)) / DEGREE, factor = 1,
           passed_deg = -1;
    for (size_t i = 0; i < json_array_size(table) && passed_deg < tilt_deg; i++) {
        bn_vec3 row = bn_json_triple(json_array_get(table, i));
        bool between = i > 0 && row.x > tilt_deg;
        factor += (row.y - factor) * (between ? (tilt_deg - passed_deg) / (row.x - passed_deg) : 1);
        passed_deg = row.x;
    }
    return factor;
}

static void take_profile(fixture *lamp, const json_t *edit, bn_edits_files files) {
    const char *name = bn_edit_text(edit, "profile", NULL);
    if (!name || lamp->kind == BN__LAMP__KIND__DIRECTIONAL) return;
    bn_edits_file file = bn_edits_find(files, BN_EDITS_PROFILE, name);
    lamp->profile = file.blob;
    lamp->report = file.report;
    lamp->profile_lumens = bn_edit_number(file.report, "lumens", 0);
    lamp->output = lamp->profile_lumens * tilt_factor(lamp);
    if (file.blob) take_opening(lamp, edit);
}

/* Where `across` ends up when `from` leans over to `to` by the shortest way. */
static bn_vec3 leaned(bn_vec3 across, bn_vec3 from, bn_vec3 to) {
    bn_vec3 between = bn_add(from, to);
    float squared = bn_dot(between, between);
    return squared < 1e-8f ? across
                           : bn_add_scaled(across, between, -2 * bn_dot(across, to) / squared);
}

/* A plain panel keeps its width level, as on a wall. A profile leans with the lamp. */
static bn_vec3 across_of(const fixture *lamp, const Bn__Lamp *original) {
    if (original && original->across)
        return leaned(bn_vec3_of(original->across), bn_vec3_of(original->direction),
                      lamp->direction);
    return lamp->profile ? leaned(bn_v3(1, 0, 0), DOWN, lamp->direction)
                         : bn_level_axis(lamp->direction);
}

static const char *output_key(const fixture *lamp) {
    return lamp->kind == BN__LAMP__KIND__DIRECTIONAL ? "lux" : "lumens";
}

static void resize(fixture *lamp, const json_t *edit) {
    lamp->radius = bn_edit_number(edit, "radius", lamp->radius);
    if (lamp->kind == BN__LAMP__KIND__DISC && json_object_get(edit, "radius"))
        lamp->width = lamp->height = fmax(2 * lamp->radius, LEAST_SIDE_M);
    lamp->width = bn_edit_number(edit, "width", lamp->width);
    lamp->height = bn_edit_number(edit, "height", lamp->height);
    if (lamp->kind == BN__LAMP__KIND__DISC) lamp->radius = sqrt(lamp->width * lamp->height) / 2;
}

static fixture edited_fixture(const Bn__Lamp *original, const json_t *edit, bn_edits_files files) {
    fixture lamp = original_fixture(
        original, type_of(bn_edit_text(edit, "type", NULL), original ? original->kind : 0));
    const json_t *position = json_object_get(edit, "position");
    if (position) lamp.position = bn_json_point(position);
    lamp.direction = bn_edit_direction(edit, "direction", lamp.direction);
    take_profile(&lamp, edit, files);
    resize(&lamp, edit);
    lamp.across =
        bn_turned(across_of(&lamp, original), lamp.direction, bn_edit_number(edit, "spin_deg", 0));
    lamp.tint = bn_edit_tint(edit, "kelvin", "color", lamp.tint);
    lamp.output = bn_edit_number(edit, output_key(&lamp), lamp.output);
    lamp.cone_deg = bn_edit_number(edit, "cone_deg", lamp.cone_deg);
    if (json_object_get(edit, "beam_deg")) set_beam(&lamp, bn_edit_number(edit, "beam_deg", 0));
    return lamp;
}

Bn__Lamp *bn_lamp_edited(const char *name, const Bn__Lamp *original, const json_t *edit,
                         bn_edits_files files) {
    fixture lamp = edited_fixture(original, edit, files);
    Bn__Vec3 direction = bn_vec3_message(lamp.direction.x, lamp.direction.y, lamp.direction.z);
    Bn__Vec3 across = bn_vec3_message(lamp.across.x, lamp.across.y, lamp.across.z);
    Bn__Rgb color = bn_rgb_message(lamp.tint);
    double per_intensity = output_per_intensity(&lamp);
    bool dark = !(per_intensity > 0) || (json_object_get(edit, "profile") && !lamp.profile);
    Bn__Lamp message = original ? *original : (Bn__Lamp)BN__LAMP__INIT;
    message.name = (char *)name;
    message.kind = lamp.kind;
    message.position = &lamp.position;
    message.direction = &direction;
    message.across = &across;
    message.color = &color;
    message.profile = (Bn__BlobRef *)lamp.profile;
    message.intensity = dark ? 0 : bn_edit_dimming(edit) * lamp.output / per_intensity;
    BN_SET(&message, profile_lumens, lamp.profile_lumens);
    BN_SET(&message, outer_cone_deg, lamp.cone_deg / 2);
    BN_SET(&message, inner_cone_deg, lamp.core * lamp.cone_deg / 2);
    BN_SET(&message, smoothstep, lamp.smoothstep);
    BN_SET(&message, width, lamp.width);
    BN_SET(&message, height, lamp.height);
    BN_SET(&message, radius, lamp.radius);
    return bn_message_clone(&message);
}

/* A file's watts follow a changed output, as for a weaker model of the same fitting. */
static json_t *watts_of(const fixture *lamp, const json_t *edit) {
    double rated = bn_edit_number(lamp->report, "watts", 0);
    if (json_object_get(edit, "watts")) return json_real(bn_edit_number(edit, "watts", 0));
    if (!(rated > 0)) return json_null();
    return json_real(rated * bn_edit_number(edit, "lumens", lamp->profile_lumens) /
                     lamp->profile_lumens);
}

static json_t *fitting_of(const fixture *lamp) {
    static const char *const KEYS[] = {"manufacturer", "luminaire", "catalog"};
    json_t *fitting = lamp->report ? json_object() : NULL;
    for (size_t i = 0; fitting && i < BN_COUNT(KEYS); i++)
        json_object_set(fitting, KEYS[i], json_object_get(lamp->report, KEYS[i]));
    return fitting;
}

json_t *bn_lamp_describe(const char *name, const Bn__Lamp *original, const json_t *edit,
                         bn_edits_files files) {
    fixture lamp = edited_fixture(original, edit, files);
    // clang-format off
    return json_pack("{ss ss sb sb sb sf so sO? so so so sf sf sf sf sf sf sf sO? so? so}",
        "name", name,
        "type", lamp.type->name,
        "added", original == NULL,
        "edited", edit != NULL,
        "on", !json_is_false(json_object_get(edit, "on")),
        "dimmer", bn_edit_number(edit, "dimmer", 1),
        "color", bn_tint_json(lamp.tint),
        "kelvin", json_object_get(edit, "kelvin"),
        "position", bn_point_json(lamp.position),
        "direction", bn_triple_json(lamp.direction),
        "across", bn_triple_json(lamp.across),
        "spin_deg", bn_edit_number(edit, "spin_deg", 0),
        output_key(&lamp), lamp.output,
        "cone_deg", lamp.cone_deg,
        "beam_deg", beam_deg(&lamp),
        "width", lamp.width,
        "height", lamp.height,
        "radius", lamp.radius,
        "profile", json_object_get(edit, "profile"),
        "fitting", fitting_of(&lamp),
        "watts", watts_of(&lamp, edit));
    // clang-format on
}
