/* lighting.c: matching edits to a scene's lamps and materials, by name. */
#include <stdlib.h>

#include "services/gateway/edits/edits.h"
#include "services/gateway/edits/environment.h"
#include "services/gateway/edits/groups.h"
#include "services/gateway/edits/lamp.h"
#include "services/gateway/edits/material.h"
#include "services/gateway/edits/objects.h"
#include "services/gateway/edits/paint.h"
#include "services/gateway/edits/planes.h"
#include "services/gateway/edits/values.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

typedef struct {
    const json_t *edits;
    const Bn__Manifest *manifest;
    bn_edits_files files;
    bn_groups groups;
} matching;

/* A shallow copy of one section of the edits, from which each match is taken. */
static json_t *pending_edits(const matching *match, const char *section) {
    json_t *found = json_object_get(match->edits, section);
    return found ? json_copy(found) : json_object();
}

/* Returns the edit of that name, which the document still holds, or NULL. */
static const json_t *take(json_t *pending, const char *name) {
    const json_t *edit = json_object_get(pending, name);
    json_object_del(pending, name);
    return edit;
}

static bool adds_lamp(const json_t *edit) { return json_object_get(edit, "type") != NULL; }

static double gain(const matching *match, const char *key) {
    return bn_edit_number(json_object_get(match->edits, "gains"), key, 1);
}

/* The importer's gain balances emission against the lamps, until the designer sets either. */
static double emission_gain(const matching *match) {
    const json_t *gains = json_object_get(match->edits, "gains");
    return bn_edit_number(gains, "emission",
                          json_object_get(gains, "lamps") ? 1 : match->manifest->emission_gain);
}

/* Returns the channel for a light of that colour, which may be changed. */
static uint32_t route(const matching *match, const json_t *edit, Bn__Rgb *color) {
    bn_group_route way = bn_groups_route(&match->groups, bn_group_name(edit));
    *color = bn_rgb_message(bn_mul(bn_rgb_or(color, bn_splat(0)), way.gain));
    return way.channel;
}

static void add_lamp(const matching *match, const char *name, const Bn__Lamp *original,
                     const json_t *edit, Bn__Lighting *lighting) {
    Bn__Lamp *lamp = bn_lamp_edited(name, original, edit, match->files);
    BN_SET(lamp, group, route(match, edit, lamp->color));
    lighting->lamps[lighting->n_lamps++] = lamp;
}

static void edit_lamps(const matching *match, Bn__Lighting *lighting) {
    json_auto_t *pending = pending_edits(match, "lamps");
    lighting->lamps = bn_alloc(json_object_size(pending), sizeof(Bn__Lamp *));
    for (size_t i = 0; i < match->manifest->n_lamps; i++) {
        const Bn__Lamp *lamp = match->manifest->lamps[i];
        const json_t *edit = take(pending, lamp->name);
        if (edit) add_lamp(match, lamp->name, lamp, edit, lighting);
    }
    const char *name = NULL;
    json_t *edit = NULL;
    json_object_foreach (pending, name, edit) {
        if (adds_lamp(edit)) add_lamp(match, name, NULL, edit, lighting);
    }
}

static void edit_materials(const matching *match, Bn__Lighting *lighting) {
    json_auto_t *pending = pending_edits(match, "materials");
    lighting->materials = bn_alloc(json_object_size(pending), sizeof(Bn__MaterialEdit *));
    for (size_t i = 0; i < match->manifest->n_materials; i++) {
        const json_t *edit = take(pending, match->manifest->materials[i]->name);
        if (!edit) continue;
        Bn__MaterialEdit *material =
            bn_material_edited(match->manifest->materials[i], edit, match->files);
        BN_SET(material, group, route(match, edit, material->emission));
        lighting->materials[lighting->n_materials++] = material;
    }
}

Bn__Lighting *bn_edits_lighting(const json_t *edits, const Bn__Manifest *manifest,
                                bn_edits_files files) {
    matching match = {edits, manifest, files, bn_groups_of(edits, manifest)};
    Bn__Environment environment =
        bn_environment_edited(manifest->environment, json_object_get(edits, "environment"),
                              gain(&match, "environment"), files);
    BN_SET(&environment, group, bn_groups_route(&match.groups, BN_DAYLIGHT_GROUP).channel);
    Bn__Lighting bare = BN__LIGHTING__INIT;
    bare.environment = &environment;
    BN_SET(&bare, lamp_gain, gain(&match, "lamps"));
    BN_SET(&bare, emission_gain, emission_gain(&match));
    BN_SET(&bare, group_count, bn_groups_channels(&match.groups));
    Bn__Lighting *lighting = bn_message_clone(&bare); /* It frees the arrays put into it. */
    edit_lamps(&match, lighting);
    edit_materials(&match, lighting);
    bn_paint_edit(edits, manifest, files, lighting);
    bn_objects_edit(edits, manifest, lighting);
    return lighting;
}

void bn_edits_mix(const json_t *edits, const Bn__Manifest *manifest, Bn__Display *display) {
    bn_groups groups = bn_groups_of(edits, manifest);
    bn_groups_mix(&groups, display);
}

static void append_with_group(json_t *list, json_t *described, const json_t *edit) {
    json_object_set_new(described, "group", json_string(bn_group_name(edit)));
    json_array_append_new(list, described);
}

static json_t *describe_lamps(const matching *match, json_t *unmatched) {
    json_t *lamps = json_array();
    json_auto_t *pending = pending_edits(match, "lamps");
    for (size_t i = 0; i < match->manifest->n_lamps; i++) {
        const Bn__Lamp *lamp = match->manifest->lamps[i];
        const json_t *edit = take(pending, lamp->name);
        append_with_group(lamps, bn_lamp_describe(lamp->name, lamp, edit, match->files), edit);
    }
    const char *name = NULL;
    json_t *edit = NULL;
    json_object_foreach (pending, name, edit) {
        if (adds_lamp(edit))
            append_with_group(lamps, bn_lamp_describe(name, NULL, edit, match->files), edit);
        else
            json_array_append_new(unmatched, json_string(name));
    }
    return lamps;
}

static json_t *describe_materials(const matching *match, json_t *unmatched) {
    json_t *materials = json_array();
    json_auto_t *pending = pending_edits(match, "materials");
    for (size_t i = 0; i < match->manifest->n_materials; i++) {
        const Bn__Material *material = match->manifest->materials[i];
        const json_t *edit = take(pending, material->name);
        append_with_group(materials, bn_material_describe(material, edit), edit);
    }
    const char *name = NULL;
    json_t *edit = NULL;
    json_object_foreach (pending, name, edit) json_array_append_new(unmatched, json_string(name));
    return materials;
}

/* Light in no real unit spoils every reading, unless it is off. */
static bool is_calibrated(const matching *match) {
    const json_t *daylight =
        json_object_get(json_object_get(match->edits, "groups"), BN_DAYLIGHT_GROUP);
    return gain(match, "environment") * bn_edit_dimming(daylight) == 0 ||
           bn_environment_is_calibrated(match->manifest->environment,
                                        json_object_get(match->edits, "environment"), match->files);
}

json_t *bn_edits_describe(const json_t *edits, const Bn__Manifest *manifest, bn_edits_files files) {
    matching match = {edits, manifest, files, bn_groups_of(edits, manifest)};
    json_t *unmatched_lamps = json_array(), *unmatched_materials = json_array();
    json_t *unmatched_objects = NULL,
           *objects = bn_objects_describe(edits, manifest, &unmatched_objects);
    // clang-format off
    return json_pack("{so so so so so so so sb s{sf sf sf} s{so so so*}}",
        "lamps", describe_lamps(&match, unmatched_lamps),
        "materials", describe_materials(&match, unmatched_materials),
        "painted", bn_paint_describe(edits, manifest),
        "objects", objects,
        "environment", bn_environment_describe(manifest->environment,
                                               json_object_get(edits, "environment"), files),
        "groups", bn_groups_describe(&match.groups),
        "planes", bn_planes_describe(edits),
        "calibrated", is_calibrated(&match),
        "gains", "lamps", gain(&match, "lamps"), "emission", emission_gain(&match),
                 "environment", gain(&match, "environment"),
        "unmatched", "lamps", unmatched_lamps, "materials", unmatched_materials,
                     "objects", unmatched_objects);
    // clang-format on
}
