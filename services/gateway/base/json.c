#include "services/gateway/base/json.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"

enum { EXACT_DIGITS = 17, SAFE_DIGITS = 15 };

void bn_utf8_repair(char *text, char stand_in) {
    for (const char *bad = text; !g_utf8_validate(bad, -1, &bad);) text[bad - text] = stand_in;
}

json_t *bn_json_text(const char *text) {
    if (!text) return json_null();
    char *copy = bn_strdup(text);
    bn_utf8_repair(copy, '?');
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

json_t *bn_json_number(bool present, double number) {
    return present && isfinite(number) ? json_real(number) : json_null();
}

/* Writes the `length` characters at `number` to `out`, which may overlap them, in fewer if that
 * loses nothing. Returns how many. */
static size_t shorten(const char *number, size_t length, char *out) {
    double value = strtod(number, NULL);
    bool is_real = memchr(number, '.', length);
    char shorter[32];
    for (int digits = SAFE_DIGITS; is_real && length > SAFE_DIGITS && digits < EXACT_DIGITS;
         digits++) {
        size_t needed = (size_t)snprintf(shorter, sizeof shorter, "%.*g", digits, value);
        if (needed >= length || strtod(shorter, NULL) != value) continue;
        number = shorter;
        length = needed;
        break;
    }
    memmove(out, number, length);
    return length;
}

/* jansson writes 0.1 as 0.10000000000000001. */
static size_t shorten_numbers(char *text) {
    char *out = text;
    bool in_string = false;
    for (const char *in = text; *in;) {
        if (!in_string && *in >= '0' && *in <= '9') {
            size_t length = strspn(in, "0123456789.e+-");
            out += shorten(in, length, out);
            in += length;
            continue;
        }
        if (*in == '"') in_string = !in_string;
        if (*in == '\\') *out++ = *in++;
        *out++ = *in++;
    }
    return (size_t)(out - text);
}

bn_bytes bn_json_print(const json_t *value) {
    char *text = json_dumps(value, JSON_INDENT(2) | JSON_ENCODE_ANY);
    if (!text) abort(); /* Only memory can fail. */
    size_t size = shorten_numbers(text);
    text[size] = '\n';
    return (bn_bytes){(uint8_t *)text, size + 1};
}

json_t *bn_json_parse_object(const void *text, size_t size, bn_error *err) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t skip = size >= 3 && memcmp(text, byte_order_mark, 3) == 0 ? 3 : 0;
    json_error_t cause;
    json_t *value = json_loadb((const char *)text + skip, size - skip, JSON_DECODE_ANY, &cause);
    if (json_is_object(value)) return value;
    if (value)
        bn_error_set(err, "the JSON must be an object, in { and }");
    else
        bn_error_set(err, "malformed JSON at line %d, column %d: %s", cause.line, cause.column,
                     cause.text);
    json_decref(value);
    return NULL;
}

json_t *bn_json_with(const json_t *object, const char *key, json_t *value) {
    json_t *copy = object ? json_copy((json_t *)object) : json_object();
    if (value)
        json_object_set(copy, key, value);
    else
        json_object_del(copy, key);
    return copy;
}

json_t *bn_json_pick(const json_t *object, const char *const *keys) {
    json_t *picked = json_object();
    for (; *keys; keys++) json_object_set(picked, *keys, json_object_get(object, *keys));
    return picked;
}

json_t *bn_json_take(json_t *object, const char *const *keys) {
    json_t *taken = bn_json_pick(object, keys);
    for (; *keys; keys++) json_object_del(object, *keys);
    return taken;
}

void bn_json_replace(json_t **value, json_t *replacement) {
    json_decref(*value);
    *value = replacement;
}

void bn_json_put(json_t **object, const char *key, json_t *value) {
    bn_json_replace(object, bn_json_with(*object, key, value));
    json_decref(value);
}

bool bn_json_same(const json_t *a, const json_t *b) { return a == b || json_equal(a, b); }

json_t *bn_json_time(double unix_s) {
    char text[32];
    time_t whole = (time_t)unix_s;
    strftime(text, sizeof text, "%FT%TZ", gmtime_r(&whole, &(struct tm){0}));
    return json_string(text);
}
