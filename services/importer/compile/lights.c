/* The file's lamps, and a light for a model that has none. */
#include "services/importer/compile/steps.h"
#include "shared/scene/check.h"
#include "shared/scene/texture.h"

/* False if it has no place or no direction. */
static bool settle(const bn_compiling *c, Bn__Lamp *lamp) {
    bn_compile_move_point(c, lamp->position);
    bn_compile_turn_direction(c, lamp->direction);
    if (lamp->across) bn_compile_turn_direction(c, lamp->across);
    float *lengths[] = {&lamp->radius, &lamp->width, &lamp->height};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++)
        *lengths[i] *= (float)c->raw->convention.unit_metres;
    if (lamp->kind == BN__LAMP__KIND__POINT && !lamp->profile)
        *lamp->direction = bn_vec3_message(0, -1, 0);
    bn_clamp_rgb(lamp->color, 1000);
    lamp->intensity = bn_clamp_or(lamp->intensity, 0, BN_MAX_LIGHT, 0);
    lamp->outer_cone_deg = bn_clamp_or(lamp->outer_cone_deg, 0, 180, 45);
    lamp->inner_cone_deg = bn_clamp_or(lamp->inner_cone_deg, 0, lamp->outer_cone_deg, 0);
    lamp->range =
        bn_clamp_or(lamp->range * (float)c->raw->convention.unit_metres, 0, BN_MAX_COORDINATE, 0);
    return bn_lamp_is_usable(lamp);
}

/* Emission up to glTF's plain 1 nit is an ornament, such as a dial or a logo, if it is painted on
 * or the file is a bare model. */
static bool is_a_light(const bn_compiling *c, const Bn__Material *material) {
    bool may_be_ornament = material->emission_texture || c->raw->cameras.count == 0;
    return bn_max_component(bn_rgb_or(material->emission, bn_splat(0))) > (may_be_ornament ? 1 : 0);
}

static bool lights_itself(const bn_compiling *c) {
    const Bn__Manifest *manifest = c->manifest;
    for (size_t i = 0; i < manifest->n_materials; i++)
        if (is_a_light(c, manifest->materials[i])) return true;
    for (size_t i = 0; i < manifest->n_lamps; i++)
        if (manifest->lamps[i]->intensity > 0) return true;
    return manifest->environment->kind != BN__ENVIRONMENT__KIND__NONE;
}

/* A person could stand in it and take a step. */
static bool is_as_large_as_a_room(const bn_compiling *c) {
    const float height_m = 2.1f, length_m = 2.1f, width_m = 1.2f;
    bn_vec3 size = bn_extent_size(c->subject.extent);
    return size.y >= height_m && bn_max(size.x, size.z) >= length_m &&
           bn_min(size.x, size.z) >= width_m;
}

void bn_compile_lights(bn_compiling *c) {
    bn_raw_scene *raw = c->raw;
    Bn__Manifest *manifest = c->manifest;
    manifest->lamps = raw->lamps.items;
    for (size_t i = 0; i < raw->lamps.count; i++) {
        Bn__Lamp *lamp = raw->lamps.items[i];
        if (settle(c, lamp))
            manifest->lamps[manifest->n_lamps++] = lamp;
        else
            bn_raw_note(raw, "Dropped the lamp \"%s\": its transform is zero or NaN.", lamp->name);
    }
    manifest->environment = &raw->environment;
    if (raw->exact || lights_itself(c)) return;
    bool room = is_as_large_as_a_room(c);
    raw->environment.kind = room ? BN__ENVIRONMENT__KIND__SKY : BN__ENVIRONMENT__KIND__STUDIO;
    BN_SET(&raw->environment, stand_in, true);
    bn_raw_note(raw, "The file has no lights, so %s.",
                room ? "the sun and sky light it" : "a studio environment lights it");
}
