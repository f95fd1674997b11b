#include "services/gateway/base/name.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "services/gateway/base/json.h"
#include "shared/base/memory.h"
#include "shared/wire/secret.h"

enum { MAX_EXTENSION_BYTES = 16, SORTED_DIGITS = 20 };

bn_name bn_name_of(const char *text) {
    bn_name name = {0};
    g_strlcpy(name.text, text ? text : "", sizeof name.text);
    return name;
}

bn_id bn_id_of(const char *text) {
    bn_id id = {0};
    g_strlcpy(id.text, text ? text : "", sizeof id.text);
    return id;
}

bn_id bn_id_random(void) {
    uint64_t number = 0;
    bn_random_bytes(&number, sizeof number);
    bn_id id;
    snprintf(id.text, sizeof id.text, "%016" PRIx64, number);
    return id;
}

bool bn_name_check(const char *name, bn_error *err) {
    if (!*name || strlen(name) > BN_NAME_BYTES)
        return bn_fail(err, "a name must have from 1 to %d bytes", BN_NAME_BYTES);
    if (!g_utf8_validate(name, -1, NULL)) return bn_fail(err, "a name must be UTF-8");
    for (const char *c = name; *c; c++)
        if (g_ascii_iscntrl(*c)) return bn_fail(err, "a name must not hold control characters");
    return true;
}

bool bn_file_name_check(const char *name, bn_error *err) {
    if (!bn_name_check(name, err)) return false;
    if (name[0] == '.' || strpbrk(name, "/\\"))
        return bn_fail(err, "the name '%s' must not start with a dot, or hold / or \\", name);
    return true;
}

char *bn_file_name_of(const char *path) {
    const char *start = basename(path);
    size_t length = strlen(start);
    if (length > BN_NAME_BYTES) start += length - BN_NAME_BYTES; /* The extension matters most. */
    bool reserved = !*start || strcmp(start, BN_DEMO) == 0;
    char *name = bn_format("%s%s", reserved ? "_" : "", start);
    bn_utf8_repair(name, '_');
    for (char *c = name; *c; c++)
        if (g_ascii_iscntrl(*c) || *c == '\\' || (c == name && *c == '.')) *c = '_';
    return name;
}

bn_name bn_name_numbered(const char *name, unsigned number) {
    const char *extension = strrchr(name, '.');
    if (!extension || strlen(extension) > MAX_EXTENSION_BYTES) extension = name + strlen(name);
    g_autofree char *ending = bn_format(" (%u)%s", number, extension);
    const char *end = NULL; /* Of the last whole character that leaves room for the ending. */
    g_utf8_validate(name, MIN(extension - name, BN_NAME_BYTES - (gssize)strlen(ending)), &end);
    g_autofree char *numbered = bn_format("%.*s%s", (int)(end - name), name, ending);
    return bn_name_of(numbered);
}

char *bn_name_sort_key(const char *name) {
    g_autofree char *folded = g_utf8_casefold(name, -1);
    g_autofree char *plain = g_utf8_normalize(folded, -1, G_NORMALIZE_ALL);
    GString *key = g_string_new(NULL);
    for (const char *c = plain; *c;) {
        int digits = (int)strspn(c, "0123456789");
        if (digits)
            g_string_append_printf(key, "%*.*s", SORTED_DIGITS, digits, c);
        else
            g_string_append_c(key, *c == '.' ? '\1' : *c); /* "a.glb" precedes "a (2).glb". */
        c += digits ? digits : 1;
    }
    return g_string_free(key, false);
}
