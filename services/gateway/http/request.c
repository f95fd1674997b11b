#include "services/gateway/http/request.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "services/gateway/base/fields.h"
#include "shared/base/memory.h"

char *bn_percent_decode(const char *text, size_t length) {
    char *decoded = bn_alloc(length + 1, 1), *out = decoded;
    for (size_t i = 0; i < length; i++) {
        bool escape = text[i] == '%' && i + 2 < length && g_ascii_isxdigit(text[i + 1]) &&
                      g_ascii_isxdigit(text[i + 2]);
        *out++ = (char)(escape ? 16 * g_ascii_xdigit_value(text[i + 1]) +
                                     g_ascii_xdigit_value(text[i + 2])
                               : text[i]);
        if (escape) i += 2;
    }
    if (decoded + strlen(decoded) == out && g_utf8_validate(decoded, -1, NULL)) return decoded;
    free(decoded);
    return NULL;
}

char *bn_percent_encode(const char *text) { return g_uri_escape_string(text, NULL, false); }

static bool parse_query(const char *text, json_t *query, bn_error *err) {
    while (*text) {
        size_t pair = strcspn(text, "&"), key_length = strcspn(text, "&=");
        size_t value_start = key_length + (key_length < pair);
        char *key = bn_percent_decode(text, key_length);
        char *value = bn_percent_decode(text + value_start, pair - value_start);
        bool ok = key && value && json_object_set_new(query, key, json_string(value)) == 0;
        free(key);
        free(value);
        if (!ok) return bn_fail(err, "the query must be percent-encoded UTF-8");
        text += pair + (text[pair] == '&');
    }
    return true;
}

bool bn_request_set_target(bn_request *request, const char *target, bn_error *err) {
    if (g_str_has_prefix(target, BN_WORKSPACE_PREFIX)) {
        target += strlen(BN_WORKSPACE_PREFIX);
        size_t name_length = strcspn(target, "/?");
        request->workspace_name = bn_percent_decode(target, name_length);
        if (!request->workspace_name)
            return bn_fail(err, "a workspace's name must be percent-encoded UTF-8");
        target += name_length;
    }
    request->as_guest = strncmp(target, BN_GUEST_PREFIX "/", sizeof BN_GUEST_PREFIX) == 0;
    if (request->as_guest) target += strlen(BN_GUEST_PREFIX);
    size_t length = strcspn(target, "?");
    request->path = bn_format("%.*s", (int)length, target);
    request->query = json_object();
    return parse_query(target + length + (target[length] == '?'), request->query, err);
}

void bn_request_clear(bn_request *request) {
    free(request->path);
    free(request->workspace_name);
    for (size_t i = 0; i < BN_MAX_PARAMETERS; i++) free(request->parameters[i]);
    json_decref(request->query);
    json_decref(request->body);
    bn_spool_destroy(request->file);
}

bool bn_query_numbers(const bn_request *request, const char *name, double min, double max,
                      double *out, size_t count, bn_error *err) {
    const char *text = bn_json_string_at(request->query, name);
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        out[i] = text ? strtod(text, &end) : 0;
        if (!text || end == text || *end != (i + 1 < count ? ',' : 0) ||
            !(out[i] >= min && out[i] <= max))
            return bn_fail(err, "the query must give %s as %s from %.16g to %.16g", name,
                           count > 1 ? "numbers, with commas between them," : "a number", min, max);
        text = end + 1;
    }
    return true;
}

bool bn_query_word(const bn_request *request, const char *name, const char *words, int *out,
                   bn_error *err) {
    const char *word = bn_json_string_at(request->query, name);
    *out = word ? bn_word_index(words, word) : 0;
    return *out >= 0 || bn_fail(err, "%s must be one of %s", name, words);
}

bool bn_query_switch(const bn_request *request, const char *name, bool *on, bn_error *err) {
    int index = 0;
    bool ok = bn_query_word(request, name, "false|true|0|1", &index, err);
    *on = index % 2 == 1;
    return ok;
}
