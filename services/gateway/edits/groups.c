#include "services/gateway/edits/groups.h"

#include <stdlib.h>
#include <string.h>

#include "services/gateway/edits/environment.h"
#include "services/gateway/edits/material.h"
#include "services/gateway/edits/values.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

const char *bn_group_name(const json_t *edit) {
    return bn_edit_text(edit, "group", BN_DEFAULT_GROUP);
}

/* The count, if there is no such group. */
static uint32_t index_of(const bn_groups *groups, const char *name) {
    uint32_t index = 0;
    while (index < groups->count && strcmp(groups->names[index], name) != 0) index++;
    return index;
}

static void add(bn_groups *groups, const char *name) {
    if (index_of(groups, name) == groups->count && groups->count < BN_COUNT(groups->names))
        groups->names[groups->count++] = name;
}

static void add_named(bn_groups *groups, const char *section) {
    const char *name = NULL;
    json_t *edit = NULL;
    json_object_foreach (json_object_get(groups->edits, section), name, edit) {
        if (json_object_get(edit, "group") || json_object_get(edit, "type"))
            add(groups, bn_group_name(edit));
    }
}

bool bn_groups_check(const json_t *edits, bn_error *err) {
    bn_groups groups = {edits};
    const Bn__Environment__Kind none = BN__ENVIRONMENT__KIND__NONE;
    if (bn_environment_kind(json_object_get(edits, "environment"), none) != none)
        add(&groups, BN_DAYLIGHT_GROUP);
    add_named(&groups, "lamps");
    add_named(&groups, "materials");
    return groups.count <= BN_MAX_GROUPS ||
           bn_fail(err,
                   "the mixer's limit is %d groups, counting daylight and the lamps that are in "
                   "no group",
                   BN_MAX_GROUPS);
}

/* Lights without an edit are in channel 0, so their group is first. Daylight is next: it cannot be
 * tinted before the tracing. */
static int rank(const char *name) {
    return strcmp(name, BN_DEFAULT_GROUP) == 0 ? 0 : strcmp(name, BN_DAYLIGHT_GROUP) == 0 ? 1 : 2;
}

static int by_rank(const void *a, const void *b) {
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    return rank(first) != rank(second) ? rank(first) - rank(second) : strcmp(first, second);
}

bn_groups bn_groups_of(const json_t *edits, const Bn__Manifest *manifest) {
    bn_groups groups = {edits};
    if (bn_environment_kind_shown(manifest->environment, json_object_get(edits, "environment")) !=
        BN__ENVIRONMENT__KIND__NONE)
        add(&groups, BN_DAYLIGHT_GROUP);
    json_t *lamps = json_object_get(edits, "lamps"), *edit = NULL;
    for (size_t i = 0; i < manifest->n_lamps; i++)
        add(&groups, bn_group_name(json_object_get(lamps, manifest->lamps[i]->name)));
    const char *name = NULL;
    json_object_foreach (lamps, name, edit) {
        if (json_object_get(edit, "type")) add(&groups, bn_group_name(edit));
    }
    for (size_t i = 0; i < manifest->n_materials; i++) {
        edit = json_object_get(json_object_get(edits, "materials"), manifest->materials[i]->name);
        if (bn_material_glows(manifest->materials[i], edit)) add(&groups, bn_group_name(edit));
    }
    qsort(groups.names, groups.count, sizeof *groups.names, by_rank);
    return groups;
}

uint32_t bn_groups_channels(const bn_groups *groups) {
    return (uint32_t)bn_clamp((float)groups->count, 1, BN_MAX_GROUPS);
}

static const json_t *edit_of(const bn_groups *groups, uint32_t index) {
    return json_object_get(json_object_get(groups->edits, "groups"), groups->names[index]);
}

static bn_vec3 tint_of(const json_t *edit) {
    bool tinted = json_object_get(edit, "kelvin") || json_object_get(edit, "color");
    return tinted ? bn_edit_tint(edit, "kelvin", "color", bn_splat(1)) : bn_splat(1);
}

static bn_vec3 gain_of(const bn_groups *groups, uint32_t index) {
    return bn_scale(tint_of(edit_of(groups, index)), bn_edit_dimming(edit_of(groups, index)));
}

static bool shares_channel(const bn_groups *groups, uint32_t index) {
    return groups->count > BN_MAX_GROUPS && index >= BN_MAX_GROUPS - 1;
}

bn_group_route bn_groups_route(const bn_groups *groups, const char *name) {
    uint32_t index = index_of(groups, name);
    if (index == groups->count) return (bn_group_route){0, bn_splat(1)}; /* It gives no light. */
    if (!shares_channel(groups, index)) return (bn_group_route){index, bn_splat(1)};
    return (bn_group_route){BN_MAX_GROUPS - 1, gain_of(groups, index)};
}

void bn_groups_mix(const bn_groups *groups, Bn__Display *display) {
    uint32_t count = groups->count > 0 ? bn_groups_channels(groups) : 0;
    display->n_group_gains = display->n_group_names = count;
    display->group_gains = bn_alloc(count, sizeof(Bn__Rgb *));
    display->group_names = bn_alloc(count, sizeof(char *));
    for (uint32_t i = 0; i < count; i++) {
        bool shared = shares_channel(groups, i);
        Bn__Rgb gain = bn_rgb_message(shared ? bn_splat(1) : gain_of(groups, i));
        display->group_gains[i] = bn_message_clone(&gain);
        display->group_names[i] = bn_strdup(shared ? "others" : groups->names[i]);
    }
}

json_t *bn_groups_describe(const bn_groups *groups) {
    json_t *described = json_array();
    for (uint32_t i = 0; i < groups->count; i++) {
        const json_t *edit = edit_of(groups, i);
        // clang-format off
        json_array_append_new(described, json_pack("{ss sb sb sf so sO?}",
            "name", groups->names[i],
            "edited", edit != NULL,
            "on", !json_is_false(json_object_get(edit, "on")),
            "dimmer", bn_edit_number(edit, "dimmer", 1),
            "color", bn_tint_json(tint_of(edit)),
            "kelvin", json_object_get(edit, "kelvin")));
        // clang-format on
    }
    return described;
}
