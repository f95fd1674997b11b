#include "services/gateway/base/fields.h"

#include <glib.h>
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

static bool has_range(const bn_field *field) { return field->max > field->min; }
static unsigned length_of(const bn_field *field) { return field->length ? field->length : 3; }

static bool is_number(const bn_field *field, const json_t *value) {
    double number = json_number_value(value);
    return json_is_number(value) &&
           (!has_range(field) || (number >= field->min && number <= field->max));
}

static bool is_vector(const bn_field *field, const json_t *value) {
    bool ok = json_array_size(value) == length_of(field), zero = true;
    for (size_t i = 0; ok && i < length_of(field); i++) {
        ok = is_number(field, json_array_get(value, i));
        zero &= fabs(json_number_value(json_array_get(value, i))) < 1e-9;
    }
    return ok && !(zero && field->kind == BN_FIELD_DIRECTION);
}

static bool is_name(const char *text) {
    return text && *text && strlen(text) <= BN_FIELD_NAME_BYTES;
}

/* Leaves the members of objects unchecked. */
static bool suits(const bn_field *field, const json_t *value) {
    const char *text = json_string_value(value);
    double number = json_number_value(value);
    if (json_is_null(value) && field->nullable) return true;
    if (bn_word_index(field->words, text) >= 0) return true;
    switch (field->kind) {
    case BN_FIELD_SWITCH: return json_is_boolean(value);
    case BN_FIELD_NUMBER: return is_number(field, value);
    case BN_FIELD_WHOLE: return is_number(field, value) && number == floor(number);
    case BN_FIELD_VECTOR:
    case BN_FIELD_DIRECTION: return is_vector(field, value);
    case BN_FIELD_TEXT: return text && (!field->accepts || field->accepts(text));
    case BN_FIELD_NAME: return is_name(text);
    case BN_FIELD_OBJECT:
    case BN_FIELD_NAMED: return json_is_object(value);
    case BN_FIELD_READ_ONLY: return true;
    default: return false;
    }
}

/* 1e9 reads "1,000,000,000". */
static void append_number(GString *text, double number) {
    size_t first_digit = text->len + (number < 0);
    g_string_append_printf(text, "%.13g", number);
    size_t end = first_digit + strspn(text->str + first_digit, "0123456789");
    for (size_t at = end; at > first_digit + 3; at -= 3)
        g_string_insert_c(text, (gssize)at - 3, ',');
}

static void append_kind(GString *text, const bn_field *field) {
    static const char *const KINDS[] = {
        [BN_FIELD_WORD] = "one of",          [BN_FIELD_SWITCH] = "true or false",
        [BN_FIELD_NUMBER] = "a number",      [BN_FIELD_WHOLE] = "a whole number",
        [BN_FIELD_VECTOR] = "three numbers", [BN_FIELD_DIRECTION] = "three numbers, not all 0",
        [BN_FIELD_TEXT] = "a string",        [BN_FIELD_NAME] = "a name of 1 to 1,024 bytes",
        [BN_FIELD_OBJECT] = "an object",     [BN_FIELD_NAMED] = "an object",
        [BN_FIELD_READ_ONLY] = "left out",
    };
    if (field->length)
        g_string_append_printf(text, "%u numbers", field->length);
    else
        g_string_append(text, KINDS[field->kind]);
    if (has_range(field) && field->kind != BN_FIELD_NAMED && field->kind != BN_FIELD_DIRECTION) {
        append_number(g_string_append(text, " from "), field->min);
        append_number(g_string_append(text, " to "), field->max);
        const char *unit = field->unit ? field->unit : "";
        g_string_append_printf(text, "%s%s", g_ascii_isalpha(*unit) ? " " : "", unit);
    }
    if (field->words)
        g_string_append_printf(text, "%s %s", field->kind == BN_FIELD_WORD ? "" : ", or",
                               field->words);
}

static bool refuse_value(const bn_field *field, bool missing, bn_error *err) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (field->label && field->kind != BN_FIELD_NAMED)
        g_string_printf(text, "the %s (%s)", field->label, field->name);
    else
        g_string_assign(text, field->name);
    g_string_append(text, missing ? " is missing; it must be " : " must be ");
    if (field->expected)
        g_string_append(text, field->expected);
    else
        append_kind(text, field);
    return bn_fail(err, "%s%s", text->str, field->nullable ? ", or null" : "");
}

static bool refuse_unknown(const bn_field *fields, const char *name, bn_error *err) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (const bn_field *field = fields; field->name; field++)
        if (field->kind != BN_FIELD_READ_ONLY)
            g_string_append_printf(known, "%s%s", known->len ? ", " : "", field->name);
    return bn_fail(err, "unknown field '%.80s'; the fields are %s", name, known->str);
}

static const bn_field *find_field(const bn_field *fields, const char *name) {
    while (fields->name && strcmp(fields->name, name) != 0) fields++;
    return fields->name ? fields : NULL;
}

static bool check_named(const bn_field *field, const json_t *object, bn_error *err) {
    if ((double)json_object_size(object) > field->max)
        return bn_fail(err, "%s has more than the limit of %.0f entries", field->name, field->max);
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach ((json_t *)object, name, entry) {
        if (!is_name(name))
            return bn_fail(err, "a name in %s must have 1 to %d bytes", field->name,
                           BN_FIELD_NAME_BYTES);
        if (bn_fields_check(field->members, entry, err)) continue;
        bn_error_prefix(err, "%s \"%.200s\"", field->label ? field->label : field->name, name);
        return false;
    }
    return true;
}

static bool check_members(const bn_field *fields, const json_t *object, bn_error *err) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)object, name, value) {
        const bn_field *field = find_field(fields, name);
        if (!field) return refuse_unknown(fields, name, err);
        if (!suits(field, value)) return refuse_value(field, false, err);
        if (!field->members || !json_is_object(value)) continue;
        if (field->kind == BN_FIELD_NAMED) {
            if (!check_named(field, value, err)) return false;
        } else if (!bn_fields_check(field->members, value, err)) {
            bn_error_prefix(err, "%s", field->label ? field->label : field->name);
            return false;
        }
    }
    return true;
}

static bool check_required(const bn_field *fields, const json_t *object, bn_error *err) {
    for (const bn_field *field = fields; field->name; field++)
        if (field->required && !json_object_get(object, field->name))
            return refuse_value(field, true, err);
    return true;
}

bool bn_fields_check(const bn_field *fields, const json_t *object, bn_error *err) {
    if (!json_is_object(object)) return bn_fail(err, "this must be a JSON object, such as {}");
    return check_members(fields, object, err) && check_required(fields, object, err);
}

/* A value that suits the field, in the one form in which it is kept. */
static json_t *normalized(const bn_field *field, json_t *value) {
    if (json_is_number(value))
        return field->kind == BN_FIELD_WHOLE ? json_integer((json_int_t)json_number_value(value))
                                             : json_real(json_number_value(value));
    if (!json_is_array(value)) return json_incref(value);
    json_t *vector = json_array();
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_append_new(vector, json_real(json_number_value(json_array_get(value, i))));
    return vector;
}

json_t *bn_fields_apply(const bn_field *fields, const json_t *base, const json_t *changes,
                        bn_error *err) {
    if (!check_members(fields, changes, err)) return NULL;
    json_auto_t *result = base ? json_copy((json_t *)base) : json_object();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)changes, name, value) {
        const bn_field *field = find_field(fields, name);
        if (field->kind != BN_FIELD_READ_ONLY)
            json_object_set_new(result, name, normalized(field, value));
    }
    return check_required(fields, result, err) ? json_incref(result) : NULL;
}
