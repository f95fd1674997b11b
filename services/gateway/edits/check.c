/* check.c: the shape of an edits document, as tables, and the walk that holds a document to it. */
#include <stdio.h>
#include <string.h>

#include "services/gateway/edits/edits.h"
#include "services/gateway/edits/fields.h"
#include "services/gateway/edits/sun.h"
#include "shared/base/color.h"

enum { MAX_NAMED = 4096, MAX_NAME_BYTES = 1024 };

typedef enum {
    SWITCH,
    NUMBER,
    TRIPLE,
    DIRECTION,
    WORD,
    NAME,
    DATE,
    TIME,
    OBJECT,
    NAMED_OBJECTS, /* An object whose keys are names from the scene. */
} field_kind;

typedef struct field {
    const char *key;
    field_kind kind;
    double min, max;
    const char *words;           /* "a|b" */
    const struct field *members; /* Ends with a NULL key. */
    bool required;
} field;

static const field MODEL[] = {
    {"unit", WORD, .words = "m|cm|mm|in|ft"},
    {"up", WORD, .words = "y|z"},
    {"two_sided", SWITCH},
    {"thin_glass", SWITCH},
    {0},
};

static const field GAINS[] = {
    {"lamps", NUMBER, 0, 1e6},
    {"emission", NUMBER, 0, 1e6},
    {"environment", NUMBER, 0, 1e6},
    {0},
};

static const field SUN[] = {
    {"elevation_deg", NUMBER, -90, 90},
    {"azimuth_deg", NUMBER, -360, 360},
    {0},
};

static const field PLACE[] = {
    {"latitude_deg", NUMBER, -90, 90, .required = true},
    {"longitude_deg", NUMBER, -180, 180, .required = true},
    {"date", DATE, .required = true},
    {"time", TIME, .required = true},
    {"utc_offset_h", NUMBER, -12, 14},
    {0},
};

static const field ENVIRONMENT[] = {
    {"kind", WORD, .words = "none|studio|sky|map"},
    {"map", NAME},
    {"rotation_deg", NUMBER, -360, 360},
    {"north_deg", NUMBER, -360, 360},
    {"sun", OBJECT, .members = SUN},
    {"place", OBJECT, .members = PLACE},
    {0},
};

static const field LAMP[] = {
    {"type", WORD, .words = "point|spot|rectangle"},
    {"on", SWITCH},
    {"dimmer", NUMBER, 0, 1e4},
    {"color", TRIPLE, 0, 1},
    {"kelvin", NUMBER, BN_MIN_KELVIN, BN_MAX_KELVIN},
    {"position", TRIPLE, -1e9, 1e9},
    {"direction", DIRECTION, -1e9, 1e9},
    {"lumens", NUMBER, 0, 1e9},
    {"lux", NUMBER, 0, 1e9},
    {"cone_deg", NUMBER, 1, 180},
    {"width", NUMBER, 1e-3, 1e6},
    {"height", NUMBER, 1e-3, 1e6},
    {0},
};

static const field MATERIAL[] = {
    {"color", TRIPLE, 0, 1},
    {"roughness", NUMBER, 0, 1},
    {"metallic", NUMBER, 0, 1},
    {"transmission", NUMBER, 0, 1},
    {"emission_nits", NUMBER, 0, 1e9},
    {"emission_color", TRIPLE, 0, 1},
    {"emission_kelvin", NUMBER, BN_MIN_KELVIN, BN_MAX_KELVIN},
    {"on", SWITCH},
    {"dimmer", NUMBER, 0, 1e4},
    {0},
};

static const field DOCUMENT[] = {
    {"model", OBJECT, .members = MODEL},
    {"gains", OBJECT, .members = GAINS},
    {"environment", OBJECT, .members = ENVIRONMENT},
    {"lamps", NAMED_OBJECTS, .members = LAMP},
    {"materials", NAMED_OBJECTS, .members = MATERIAL},
    {0},
};

static bool is_in_range(const json_t *value, const field *rule) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= rule->min && number <= rule->max;
}

static bool is_triple(const json_t *value, const field *rule) {
    bool ok = json_array_size(value) == 3;
    for (size_t i = 0; ok && i < 3; i++) ok = is_in_range(json_array_get(value, i), rule);
    return ok;
}

static bool check_value(const json_t *value, const field *rule, const char *path, bn_error *err) {
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    double parsed = 0;
    switch (rule->kind) {
    case SWITCH: return json_is_boolean(value) || bn_fail(err, "%s must be true or false", path);
    case NUMBER:
        return is_in_range(value, rule) ||
               bn_fail(err, "%s must be a number from %g to %g", path, rule->min, rule->max);
    case TRIPLE:
        return is_triple(value, rule) ||
               bn_fail(err, "%s must be three numbers from %g to %g", path, rule->min, rule->max);
    case DIRECTION:
        return (is_triple(value, rule) && bn_length(bn_json_triple(value)) > 1e-9f) ||
               bn_fail(err, "%s must be three numbers, not all 0", path);
    case WORD:
        return bn_word_index(rule->words, text) >= 0 ||
               bn_fail(err, "%s must be one of %s", path, rule->words);
    case NAME:
        return (*text && strlen(text) <= MAX_NAME_BYTES) || bn_fail(err, "%s must be a name", path);
    case DATE:
        return bn_sun_parse_date(text, &parsed) ||
               bn_fail(err, "%s must be a day from 1900 to 2200, written as 2030-06-21", path);
    case TIME:
        return bn_sun_parse_time(text, &parsed) ||
               bn_fail(err, "%s must be a time of day, written as 17:30", path);
    default: return json_is_object(value) || bn_fail(err, "%s must be an object", path);
    }
}

static bool check_object(const json_t *object, const field *members, const char *path,
                         bn_error *err);

static bool check_named(const json_t *object, const field *members, const char *path,
                        bn_error *err) {
    if (json_object_size(object) > MAX_NAMED)
        return bn_fail(err, "%s has more than the limit of %d entries", path, MAX_NAMED);
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach ((json_t *)object, name, entry) {
        if (!*name || strlen(name) > MAX_NAME_BYTES)
            return bn_fail(err, "a name in %s must have 1 to %d bytes", path, MAX_NAME_BYTES);
        char inner[256];
        snprintf(inner, sizeof inner, "%s[\"%s\"]", path, name);
        if (!check_object(entry, members, inner, err)) return false;
    }
    return true;
}

static bool check_object(const json_t *object, const field *members, const char *path,
                         bn_error *err) {
    if (!json_is_object(object)) return bn_fail(err, "%s must be an object", path);
    for (const field *rule = members; rule->key; rule++)
        if (rule->required && !json_object_get(object, rule->key))
            return bn_fail(err, "%s needs %s", path, rule->key);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)object, key, value) {
        const field *rule = members;
        while (rule->key && strcmp(rule->key, key) != 0) rule++;
        if (!rule->key) return bn_fail(err, "%s has no field \"%s\"", path, key);
        char inner[320];
        snprintf(inner, sizeof inner, "%s.%s", path, key);
        if (!check_value(value, rule, inner, err)) return false;
        if (rule->kind == OBJECT && !check_object(value, rule->members, inner, err)) return false;
        if (rule->kind == NAMED_OBJECTS && !check_named(value, rule->members, inner, err))
            return false;
    }
    return true;
}

bool bn_edits_check(const json_t *edits, bn_error *err) {
    if (!check_object(edits, DOCUMENT, "edits", err)) return false;
    const json_t *environment = json_object_get(edits, "environment");
    if (strcmp(bn_field_text(environment, "kind", ""), "map") == 0 &&
        !json_object_get(environment, "map"))
        return bn_fail(err, "edits.environment needs map, the name of an environment map");
    const char *name = NULL;
    json_t *lamp = NULL;
    json_object_foreach (json_object_get(edits, "lamps"), name, lamp) {
        if (json_object_get(lamp, "type") && !json_object_get(lamp, "position"))
            return bn_fail(err, "edits.lamps[\"%s\"] has a type, and so needs a position", name);
    }
    return true;
}
