#include "services/gateway/edits/lamp.h"

#include <string.h>

#include "services/gateway/edits/values.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

static const char *const KIND_NAMES[] = {
    [BN__LAMP__KIND__POINT] = "point",
    [BN__LAMP__KIND__SPOT] = "spot",
    [BN__LAMP__KIND__DIRECTIONAL] = "directional",
    [BN__LAMP__KIND__RECTANGLE] = "rectangle",
};

/* A lamp in a designer's terms. Its output stays the same when its colour or shape changes. */
typedef struct {
    Bn__Lamp__Kind kind;
    Bn__Vec3 position;
    bn_vec3 direction, tint;
    double output;         /* Lumens, or lux when directional. Before dimming. */
    double cone_deg, core; /* The whole cone, and the fraction of it that is at full strength. */
    double width, height, range;
} fixture;

static const fixture NEW_FIXTURE = {
    .direction = {0, -1, 0},
    .tint = {1, 1, 1},
    .output = 800,
    .cone_deg = 60,
    .core = 0.7,
    .width = 0.6,
    .height = 0.6,
};

/* The output of a lamp of this shape whose Lamp.intensity is 1. */
static double output_per_intensity(const fixture *lamp) {
    double half_angle = lamp->cone_deg * M_PI / 360;
    double cos_outer = cos(half_angle), cos_inner = cos(lamp->core * half_angle);
    switch (lamp->kind) {
    case BN__LAMP__KIND__POINT: return 4 * M_PI;
    /* Between the cones glTF's spot falls off with the square, whose mean is a third. */
    case BN__LAMP__KIND__SPOT: return 2 * M_PI * (1 - cos_inner + (cos_inner - cos_outer) / 3);
    case BN__LAMP__KIND__RECTANGLE: return M_PI * lamp->width * lamp->height;
    default: return 1;
    }
}

static fixture fixture_of(const Bn__Lamp *original) {
    fixture lamp = NEW_FIXTURE;
    if (!original) return lamp;
    lamp.kind = original->kind;
    lamp.position = *original->position;
    lamp.direction = bn_vec3_of(original->direction);
    lamp.tint = bn_rgb_or(original->color, lamp.tint);
    lamp.range = original->range;
    if (lamp.kind == BN__LAMP__KIND__SPOT && original->outer_cone_deg > 0) {
        lamp.cone_deg = 2 * original->outer_cone_deg;
        lamp.core = original->inner_cone_deg / original->outer_cone_deg;
    }
    if (lamp.kind == BN__LAMP__KIND__RECTANGLE) {
        lamp.width = original->width;
        lamp.height = original->height;
    }
    lamp.output = original->intensity * bn_luminance(lamp.tint) * output_per_intensity(&lamp);
    return lamp;
}

static const char *output_key(const fixture *lamp) {
    return lamp->kind == BN__LAMP__KIND__DIRECTIONAL ? "lux" : "lumens";
}

static fixture edited_fixture(const Bn__Lamp *original, const json_t *edit) {
    fixture lamp = fixture_of(original);
    for (size_t kind = 0; kind < BN_COUNT(KIND_NAMES); kind++)
        if (strcmp(bn_edit_text(edit, "type", ""), KIND_NAMES[kind]) == 0) lamp.kind = kind;
    const json_t *position = json_object_get(edit, "position");
    if (position)
        lamp.position = bn_vec3_message(json_number_value(json_array_get(position, 0)),
                                        json_number_value(json_array_get(position, 1)),
                                        json_number_value(json_array_get(position, 2)));
    const json_t *direction = json_object_get(edit, "direction");
    if (direction) lamp.direction = bn_normalize(bn_json_triple(direction));
    lamp.tint = bn_edit_tint(edit, "kelvin", "color", lamp.tint);
    lamp.output = bn_edit_number(edit, output_key(&lamp), lamp.output);
    lamp.cone_deg = bn_edit_number(edit, "cone_deg", lamp.cone_deg);
    lamp.width = bn_edit_number(edit, "width", lamp.width);
    lamp.height = bn_edit_number(edit, "height", lamp.height);
    return lamp;
}

Bn__Lamp *bn_lamp_edited(const char *name, const Bn__Lamp *original, const json_t *edit) {
    fixture lamp = edited_fixture(original, edit);
    Bn__Vec3 direction = bn_vec3_message(lamp.direction.x, lamp.direction.y, lamp.direction.z);
    Bn__Rgb color = bn_rgb_message(lamp.tint);
    double per_intensity = output_per_intensity(&lamp);
    Bn__Lamp message = BN__LAMP__INIT;
    message.name = (char *)name;
    message.kind = lamp.kind;
    message.position = &lamp.position;
    message.direction = &direction;
    message.color = &color;
    message.intensity = per_intensity > 0 ? bn_edit_dimming(edit) * lamp.output / per_intensity : 0;
    BN_SET(&message, outer_cone_deg, lamp.cone_deg / 2);
    BN_SET(&message, inner_cone_deg, lamp.core * lamp.cone_deg / 2);
    BN_SET(&message, width, lamp.width);
    BN_SET(&message, height, lamp.height);
    BN_SET(&message, range, lamp.range);
    return bn_message_clone(&message);
}

json_t *bn_lamp_describe(const char *name, const Bn__Lamp *original, const json_t *edit) {
    fixture lamp = edited_fixture(original, edit);
    // clang-format off
    return json_pack("{ss ss sb sb sb sf so sO? s[fff] so sf sf sf sf}",
        "name", name,
        "type", KIND_NAMES[lamp.kind],
        "added", original == NULL,
        "edited", edit != NULL,
        "on", !json_is_false(json_object_get(edit, "on")),
        "dimmer", bn_edit_number(edit, "dimmer", 1),
        "color", bn_tint_json(lamp.tint),
        "kelvin", json_object_get(edit, "kelvin"),
        "position", lamp.position.x, lamp.position.y, lamp.position.z,
        "direction", bn_triple_json(lamp.direction),
        output_key(&lamp), lamp.output,
        "cone_deg", lamp.cone_deg,
        "width", lamp.width,
        "height", lamp.height);
    // clang-format on
}
