/* lighting.c: matching edits to a scene's lamps and materials, by name. */
#include <stdlib.h>

#include "services/gateway/edits/edits.h"
#include "services/gateway/edits/environment.h"
#include "services/gateway/edits/lamp.h"
#include "services/gateway/edits/material.h"
#include "services/gateway/edits/values.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

/* A shallow copy of one section of the edits, from which each match is taken. */
static json_t *pending_edits(const json_t *edits, const char *section) {
    json_t *found = json_object_get(edits, section);
    return found ? json_copy(found) : json_object();
}

/* Returns the edit of that name, which the document still holds, or NULL. */
static const json_t *take(json_t *pending, const char *name) {
    const json_t *edit = json_object_get(pending, name);
    json_object_del(pending, name);
    return edit;
}

static bool adds_lamp(const json_t *edit) { return json_object_get(edit, "type") != NULL; }

static double gain(const json_t *edits, const char *key) {
    return bn_edit_number(json_object_get(edits, "gains"), key, 1);
}

static void edit_lamps(const json_t *edits, const Bn__Manifest *manifest, Bn__Lighting *lighting) {
    json_t *pending = pending_edits(edits, "lamps");
    lighting->lamps = bn_alloc(json_object_size(pending), sizeof(Bn__Lamp *));
    for (size_t i = 0; i < manifest->n_lamps; i++) {
        const Bn__Lamp *lamp = manifest->lamps[i];
        const json_t *edit = take(pending, lamp->name);
        if (edit) lighting->lamps[lighting->n_lamps++] = bn_lamp_edited(lamp->name, lamp, edit);
    }
    const char *name = NULL;
    json_t *edit = NULL;
    json_object_foreach (pending, name, edit) {
        if (adds_lamp(edit))
            lighting->lamps[lighting->n_lamps++] = bn_lamp_edited(name, NULL, edit);
    }
    json_decref(pending);
}

static void edit_materials(const json_t *edits, const Bn__Manifest *manifest,
                           Bn__Lighting *lighting) {
    json_t *pending = pending_edits(edits, "materials");
    lighting->materials = bn_alloc(json_object_size(pending), sizeof(Bn__MaterialEdit *));
    for (size_t i = 0; i < manifest->n_materials; i++) {
        const Bn__Material *material = manifest->materials[i];
        const json_t *edit = take(pending, material->name);
        if (edit) lighting->materials[lighting->n_materials++] = bn_material_edited(material, edit);
    }
    json_decref(pending);
}

Bn__Lighting *bn_edits_lighting(const json_t *edits, const Bn__Manifest *manifest,
                                const Bn__BlobRef *map) {
    Bn__Environment environment = bn_environment_edited(manifest->environment, edits, map);
    Bn__Lighting bare = BN__LIGHTING__INIT;
    bare.environment = &environment;
    BN_SET(&bare, lamp_gain, gain(edits, "lamps"));
    BN_SET(&bare, emission_gain, gain(edits, "emission"));
    Bn__Lighting *lighting = bn_message_clone(&bare); /* It frees the arrays put into it. */
    edit_lamps(edits, manifest, lighting);
    edit_materials(edits, manifest, lighting);
    return lighting;
}

static json_t *describe_lamps(const json_t *edits, const Bn__Manifest *manifest,
                              json_t *unmatched) {
    json_t *lamps = json_array(), *pending = pending_edits(edits, "lamps");
    for (size_t i = 0; i < manifest->n_lamps; i++) {
        const Bn__Lamp *lamp = manifest->lamps[i];
        json_array_append_new(lamps, bn_lamp_describe(lamp->name, lamp, take(pending, lamp->name)));
    }
    const char *name = NULL;
    json_t *edit = NULL;
    json_object_foreach (pending, name, edit) {
        if (adds_lamp(edit))
            json_array_append_new(lamps, bn_lamp_describe(name, NULL, edit));
        else
            json_array_append_new(unmatched, json_string(name));
    }
    json_decref(pending);
    return lamps;
}

static json_t *describe_materials(const json_t *edits, const Bn__Manifest *manifest,
                                  json_t *unmatched) {
    json_t *materials = json_array(), *pending = pending_edits(edits, "materials");
    for (size_t i = 0; i < manifest->n_materials; i++) {
        const Bn__Material *material = manifest->materials[i];
        json_array_append_new(materials,
                              bn_material_describe(material, take(pending, material->name)));
    }
    const char *name = NULL;
    json_t *edit = NULL;
    json_object_foreach (pending, name, edit) json_array_append_new(unmatched, json_string(name));
    json_decref(pending);
    return materials;
}

json_t *bn_edits_describe(const json_t *edits, const Bn__Manifest *manifest) {
    json_t *unmatched_lamps = json_array(), *unmatched_materials = json_array();
    // clang-format off
    return json_pack("{so so so s{sf sf sf} s{so so}}",
        "lamps", describe_lamps(edits, manifest, unmatched_lamps),
        "materials", describe_materials(edits, manifest, unmatched_materials),
        "environment", bn_environment_describe(manifest->environment, edits),
        "gains", "lamps", gain(edits, "lamps"), "emission", gain(edits, "emission"),
                 "environment", gain(edits, "environment"),
        "unmatched", "lamps", unmatched_lamps, "materials", unmatched_materials);
    // clang-format on
}
