#include "services/gateway/base/members.h"

#include <glib.h>
#include <math.h>
#include <string.h>

static bool check(const bn_member *members, const json_t *changes, bn_error *err) {
    g_autoptr(GArray) fields = g_array_new(true, true, sizeof(bn_field));
    for (; members->field.name; members++) g_array_append_val(fields, members->field);
    return !changes || bn_fields_check((const bn_field *)fields->data, changes, err);
}

static void store(const bn_member *member, const json_t *value, void *place) {
    double number = json_number_value(value), *numbers = place;
    switch (member->storage) {
    case BN_STORED_DOUBLE: *numbers = json_is_number(value) ? number : NAN; break;
    case BN_STORED_VECTOR:
        for (size_t i = 0; i < 3; i++) numbers[i] = json_number_value(json_array_get(value, i));
        break;
    case BN_STORED_WHOLE: *(uint32_t *)place = (uint32_t)number; break;
    case BN_STORED_INDEX:
        *(int *)place = bn_word_index(member->field.words, json_string_value(value));
        break;
    case BN_STORED_BOOL: *(bool *)place = json_is_true(value); break;
    case BN_STORED_NOWHERE: break;
    }
}

bool bn_members_read(const bn_member *members, const json_t *changes, void *object, bn_error *err) {
    if (!check(members, changes, err)) return false;
    for (; members->field.name; members++) {
        const json_t *value = json_object_get(changes, members->field.name);
        if (value) store(members, value, (char *)object + members->offset);
    }
    return true;
}

static json_t *word_json(const char *words, int index) {
    for (; index > 0; index--) words += strcspn(words, "|") + 1;
    return json_stringn(words, strcspn(words, "|"));
}

static json_t *number_json(const bn_field *field, double number) {
    if (isnan(number)) return field->words ? word_json(field->words, 0) : json_null();
    return field->kind == BN_FIELD_WHOLE ? json_integer((json_int_t)number) : json_real(number);
}

static json_t *member_json(const bn_member *member, const void *place) {
    const bn_field *field = &member->field;
    const double *numbers = place;
    const uint32_t *whole = place;
    switch (member->storage) {
    case BN_STORED_DOUBLE: return number_json(field, *numbers);
    case BN_STORED_VECTOR: return json_pack("[fff]", numbers[0], numbers[1], numbers[2]);
    case BN_STORED_WHOLE: return *whole || !field->nullable ? json_integer(*whole) : json_null();
    case BN_STORED_INDEX: return word_json(field->words, *(const int *)place);
    case BN_STORED_BOOL: return json_boolean(*(const bool *)place);
    default: return NULL;
    }
}

json_t *bn_members_json(const bn_member *members, const void *object) {
    json_t *json = json_object();
    for (; members->field.name; members++) {
        json_t *value = member_json(members, (const char *)object + members->offset);
        if (value) json_object_set_new(json, members->field.name, value);
    }
    return json;
}
