#include "services/gateway/json/fields.h"

#include <math.h>
#include <string.h>

int bn_word_index(const char *words, const char *word) {
    for (int index = 0; words && word && *words; index++) {
        size_t length = strcspn(words, "|");
        if (strlen(word) == length && strncmp(word, words, length) == 0) return index;
        words += length + (words[length] == '|');
    }
    return -1;
}

static json_t *vector_of(const json_t *value) {
    double v[3];
    if (json_unpack((json_t *)value, "[FFF!]", &v[0], &v[1], &v[2]) != 0) return NULL;
    return json_pack("[fff]", v[0], v[1], v[2]);
}

/* The value as it is kept, or NULL if it does not suit the field. */
static json_t *accept_value(const bn_field *field, json_t *value) {
    if (json_is_null(value)) return field->nullable ? json_null() : NULL;
    if (bn_word_index(field->words, json_string_value(value)) >= 0) return json_incref(value);
    double number = json_number_value(value);
    bool in_range = json_is_number(value) && number >= field->min && number <= field->max;
    switch (field->kind) {
    case BN_FIELD_NUMBER: return in_range ? json_real(number) : NULL;
    case BN_FIELD_WHOLE:
        return in_range && number == floor(number) ? json_integer((json_int_t)number) : NULL;
    case BN_FIELD_VECTOR: return vector_of(value);
    case BN_FIELD_TEXT: return json_is_string(value) ? json_incref(value) : NULL;
    case BN_FIELD_OBJECT: return json_is_object(value) ? json_incref(value) : NULL;
    default: return NULL;
    }
}

static bool explain(const bn_field *field, bn_error *err) {
    static const char *const kinds[] = {
        [BN_FIELD_WORD] = "one of",          [BN_FIELD_NUMBER] = "a number",
        [BN_FIELD_WHOLE] = "a whole number", [BN_FIELD_VECTOR] = "an array of three numbers",
        [BN_FIELD_TEXT] = "a string",        [BN_FIELD_OBJECT] = "an object",
        [BN_FIELD_READ_ONLY] = "left out",
    };
    bn_error_set(err, "%s must be %s", field->name, kinds[field->kind]);
    if (field->max > field->min)
        bn_error_set(err, "%s from %.13g to %.13g", err->text, field->min, field->max);
    if (field->words)
        bn_error_set(err, "%s%s %s", err->text, field->kind == BN_FIELD_WORD ? "" : ", or",
                     field->words);
    if (field->nullable) bn_error_set(err, "%s, or null", err->text);
    return false;
}

static bool refuse_unknown(const bn_field *fields, const char *name, bn_error *err) {
    bn_error_set(err, "unknown field '%.80s'; the fields are", name);
    for (const bn_field *field = fields; field->name; field++)
        if (field->kind != BN_FIELD_READ_ONLY)
            bn_error_set(err, "%s%s %s", err->text, field == fields ? "" : ",", field->name);
    return false;
}

static bool apply(const bn_field *fields, const json_t *changes, json_t *result, bn_error *err) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)changes, name, value) {
        const bn_field *field = fields;
        while (field->name && strcmp(field->name, name) != 0) field++;
        if (!field->name) return refuse_unknown(fields, name, err);
        if (field->kind == BN_FIELD_READ_ONLY) continue;
        json_t *accepted = accept_value(field, value);
        if (!accepted) return explain(field, err);
        json_object_set_new(result, name, accepted);
    }
    for (const bn_field *field = fields; field->name; field++)
        if (field->required && !json_object_get(result, field->name)) return explain(field, err);
    return true;
}

json_t *bn_fields_apply(const bn_field *fields, const json_t *base, const json_t *changes,
                        bn_error *err) {
    json_t *result = base ? json_copy((json_t *)base) : json_object();
    if (apply(fields, changes, result, err)) return result;
    json_decref(result);
    return NULL;
}
