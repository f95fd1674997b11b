#include "services/gateway/base/name.h"

#include <string.h>

#include "services/gateway/base/json.h"
#include "shared/base/memory.h"

static bool is_control(char c) { return (unsigned char)c < ' ' || c == '\x7f'; }

bool bn_name_check(const char *name, bn_error *err) {
    if (!*name || strlen(name) > BN_NAME_BYTES)
        return bn_fail(err, "a name must have from 1 to %d bytes", BN_NAME_BYTES);
    if (!bn_utf8_is_valid(name)) return bn_fail(err, "a name must be UTF-8");
    for (const char *c = name; *c; c++)
        if (is_control(*c)) return bn_fail(err, "a name must not hold control characters");
    return true;
}

bool bn_file_name_check(const char *name, bn_error *err) {
    if (!bn_name_check(name, err)) return false;
    if (name[0] == '.' || strpbrk(name, "/\\"))
        return bn_fail(err, "a file's name must not start with a dot, or hold / or \\");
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
        if (is_control(*c) || *c == '\\' || (c == name && *c == '.')) *c = '_';
    return name;
}
