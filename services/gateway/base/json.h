/* json.h: what the gateway adds to jansson.
 * Threads: a value that two threads can reach is never changed; a changed copy replaces it. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "shared/base/file.h"

/* Any bytes as a string: those that are not UTF-8 become '?'. NULL gives null. */
json_t *bn_json_text(const char *text);
/* Null unless the number is present and finite. */
json_t *bn_json_number(bool present, double number);
/* Indented, and with no more digits than it takes to read each number back exactly. */
bn_bytes bn_json_print(const json_t *value);
json_t *bn_json_parse_object(const void *text, size_t size, bn_error *err);
/* A shallow copy with one member replaced, or removed if `value` is NULL. */
json_t *bn_json_with(const json_t *object, const char *key, json_t *value);
/* A new object with those of its members that the keys, up to a NULL, name. It may be NULL. */
json_t *bn_json_pick(const json_t *object, const char *const *keys);
/* The same, and removes them from the object. */
json_t *bn_json_take(json_t *object, const char *const *keys);
/* Releases *value, and takes over the replacement. */
void bn_json_replace(json_t **value, json_t *replacement);
/* Replaces *object with such a copy. Takes over `value`. */
void bn_json_put(json_t **object, const char *key, json_t *value);
/* Equal, or both NULL. */
bool bn_json_same(const json_t *a, const json_t *b);
/* As "2030-06-21T17:30:00Z". */
json_t *bn_json_time(double unix_s);

/* Members of an object: NULL or 0 when absent or of another type. */
static inline const char *bn_json_string_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}
static inline double bn_json_number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}
static inline bool bn_json_has_number(const json_t *object, const char *key) {
    return json_is_number(json_object_get(object, key));
}

/* Overwrites each byte that is not part of a UTF-8 character. */
void bn_utf8_repair(char *text, char stand_in);
