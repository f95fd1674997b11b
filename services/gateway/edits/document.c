/* document.c: edits as JSON alone, with no scene at hand. */
#include <string.h>

#include "services/gateway/edits/edits.h"
#include "services/gateway/edits/environment.h"
#include "services/gateway/edits/finish.h"
#include "services/gateway/edits/values.h"
#include "shared/base/memory.h"

static const char *const LIGHT_SECTIONS[] = {"gains", "environment", "lamps", "groups"};
static const char *const EMISSION_FIELDS[] = {
    "emission_nits", "emission_color", "emission_kelvin", "on", "dimmer", "group"};

/* Objects that end up empty are removed, so that undoing every edit by hand leaves {}. */
static void merge(json_t *target, const json_t *patch) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)patch, key, value) {
        if (json_is_object(value)) {
            if (!json_is_object(json_object_get(target, key)))
                json_object_set_new(target, key, json_object());
            merge(json_object_get(target, key), value);
            if (json_object_size(json_object_get(target, key)) == 0) json_object_del(target, key);
        } else if (json_is_null(value)) {
            json_object_del(target, key);
        } else {
            json_object_set_new(target, key, json_deep_copy(value));
        }
    }
}

static bool sets(const json_t *patch, const char *key) {
    return json_object_get(patch, key) && !json_is_null(json_object_get(patch, key));
}

/* Of two fields that say the same thing, the one that a patch sets replaces the other. */
static void keep_newer(json_t *patched, const json_t *patch, const char *first,
                       const char *second) {
    if (sets(patch, first) == sets(patch, second)) return;
    json_object_del(patched, sets(patch, first) ? second : first);
}

/* A map's strength makes up for its lack of units, and would be absurd on a sky. */
static void leave_strength_behind(json_t *patched, const json_t *edits, const json_t *patch) {
    json_t *environment = json_object_get(patched, "environment");
    const Bn__Environment__Kind none = BN__ENVIRONMENT__KIND__NONE;
    if (!bn_kind_is_unitless(bn_environment_kind(json_object_get(edits, "environment"), none)) ||
        bn_kind_is_unitless(bn_environment_kind(environment, none)))
        return;
    if (!sets(json_object_get(patch, "environment"), "lux")) json_object_del(environment, "lux");
    json_auto_t *removal = json_pack("{s{sn}}", "gains", "environment");
    if (!sets(json_object_get(patch, "gains"), "environment")) merge(patched, removal);
}

/* `owner` is the document, or one object's edit. */
static void drop_old_finishes(json_t *owner, const json_t *patch) {
    const char *name = NULL;
    json_t *change = NULL;
    json_object_foreach (json_object_get(patch, "materials"), name, change)
        bn_finish_drop_overridden(json_object_get(json_object_get(owner, "materials"), name),
                                  change);
}

static void drop_overridden(json_t *patched, const json_t *edits, const json_t *patch) {
    leave_strength_behind(patched, edits, patch);
    keep_newer(json_object_get(json_object_get(patched, "environment"), "place"),
               json_object_get(json_object_get(patch, "environment"), "place"), "zone",
               "utc_offset_h");
    const char *name = NULL;
    json_t *change = NULL;
    drop_old_finishes(patched, patch);
    json_object_foreach (json_object_get(patch, "objects"), name, change)
        drop_old_finishes(json_object_get(json_object_get(patched, "objects"), name), change);
    json_object_foreach (json_object_get(patch, "lamps"), name, change)
        keep_newer(json_object_get(json_object_get(patched, "lamps"), name), change, "beam_deg",
                   "cone_deg");
}

json_t *bn_edits_patch(const json_t *edits, const json_t *patch, bn_error *err) {
    if (!json_is_object(patch)) {
        bn_error_set(err, "a change to the edits must be a JSON object");
        return NULL;
    }
    json_t *patched = json_deep_copy(edits);
    merge(patched, patch);
    if (!bn_edits_check(patched, err)) {
        json_decref(patched);
        return NULL;
    }
    drop_overridden(patched, edits, patch);
    return patched;
}

json_t *bn_edits_upgrade(const json_t *edits) {
    json_t *upgraded = json_deep_copy(edits);
    const json_t *environment = json_object_get(edits, "environment");
    json_auto_t *studio = json_pack("{s{ss}}", "environment", "fallback", "studio");
    if (!json_object_get(environment, "kind")) merge(upgraded, studio);
    json_t *place = json_object_get(json_object_get(upgraded, "environment"), "place");
    if (place && !json_object_get(place, "utc_offset_h"))
        json_object_set_new(place, "utc_offset_h",
                            json_integer(lround(bn_edit_number(place, "longitude_deg", 0) / 15)));
    return upgraded;
}

const char *bn_edits_environment_map(const json_t *edits) {
    return bn_environment_map(json_object_get(edits, "environment"));
}

void bn_edits_each_file(const json_t *edits,
                        void (*visit)(void *context, bn_edits_file_kind kind, const char *name),
                        void *context) {
    const char *map = bn_edits_environment_map(edits), *name = NULL;
    if (map) visit(context, BN_EDITS_MAP, map);
    json_t *lamp = NULL;
    json_object_foreach (json_object_get(edits, "lamps"), name, lamp) {
        const char *profile = bn_edit_text(lamp, "profile", NULL);
        if (profile) visit(context, BN_EDITS_PROFILE, profile);
    }
    json_t *material = NULL, *object = NULL;
    json_object_foreach (json_object_get(edits, "materials"), name, material)
        bn_finish_each_file(material, visit, context);
    json_object_foreach (json_object_get(edits, "objects"), name, object) {
        const char *own = NULL;
        json_object_foreach (json_object_get(object, "materials"), own, material)
            bn_finish_each_file(material, visit, context);
    }
}

/* The part of the edits that concerns light; or, `as_removal`, the patch that takes it away. */
static json_t *light_part(const json_t *edits, bool as_removal) {
    json_t *part = json_pack("{s{}}", "materials");
    for (size_t i = 0; i < BN_COUNT(LIGHT_SECTIONS); i++) {
        json_t *section = json_object_get(edits, LIGHT_SECTIONS[i]);
        if (section) json_object_set(part, LIGHT_SECTIONS[i], as_removal ? json_null() : section);
    }
    const char *name = NULL;
    json_t *material = NULL;
    json_object_foreach (json_object_get(edits, "materials"), name, material) {
        json_t *emission = json_object();
        for (size_t i = 0; i < BN_COUNT(EMISSION_FIELDS); i++) {
            json_t *value = json_object_get(material, EMISSION_FIELDS[i]);
            if (value)
                json_object_set(emission, EMISSION_FIELDS[i], as_removal ? json_null() : value);
        }
        json_object_set_new(json_object_get(part, "materials"), name, emission);
    }
    return part;
}

json_t *bn_edits_setup(const json_t *edits) {
    json_t *setup = json_object(), *part = light_part(edits, false);
    merge(setup, part);
    json_decref(part);
    return setup;
}

json_t *bn_edits_with_setup(const json_t *edits, const json_t *setup) {
    json_t *result = json_deep_copy(edits), *removal = light_part(edits, true);
    merge(result, removal);
    merge(result, setup);
    json_decref(removal);
    return result;
}

void bn_edits_import_flags(const json_t *edits, const char *flags[BN_MAX_IMPORT_FLAGS]) {
    const json_t *model = json_object_get(edits, "model");
    const char *unit = bn_edit_text(model, "unit", NULL), *up = bn_edit_text(model, "up", NULL);
    if (unit) {
        *flags++ = "--unit";
        *flags++ = unit;
    }
    if (up) {
        *flags++ = "--up";
        *flags++ = up;
    }
    if (json_object_get(model, "file")) {
        *flags++ = "--model";
        *flags++ = bn_edit_text(model, "file", NULL);
    }
    if (json_object_get(model, "variant")) {
        *flags++ = "--variant";
        *flags++ = bn_edit_text(model, "variant", NULL);
    }
    if (json_is_true(json_object_get(model, "two_sided"))) *flags++ = "--two-sided";
    if (json_is_true(json_object_get(model, "thin_glass"))) *flags++ = "--thin-glass";
    *flags = NULL;
}
