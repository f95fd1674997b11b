/* document.c: edits as JSON alone, with no scene at hand. */
#include <string.h>

#include "services/gateway/edits/edits.h"
#include "services/gateway/edits/values.h"
#include "shared/base/memory.h"

static const char *const LIGHT_SECTIONS[] = {"gains", "environment", "lamps"};
static const char *const EMISSION_FIELDS[] = {"emission_nits", "emission_color", "emission_kelvin",
                                              "on", "dimmer"};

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

json_t *bn_edits_patch(const json_t *edits, const json_t *patch, bn_error *err) {
    if (!json_is_object(patch)) {
        bn_error_set(err, "a change to the edits must be a JSON object");
        return NULL;
    }
    json_t *patched = json_deep_copy(edits);
    merge(patched, patch);
    if (bn_edits_check(patched, err)) return patched;
    json_decref(patched);
    return NULL;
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
    if (json_is_true(json_object_get(model, "two_sided"))) *flags++ = "--two-sided";
    if (json_is_true(json_object_get(model, "thin_glass"))) *flags++ = "--thin-glass";
    *flags = NULL;
}
