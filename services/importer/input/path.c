#include "services/importer/input/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "services/importer/input/text.h"
#include "shared/base/memory.h"

const char *bn_path_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *bn_path_extension(const char *path) {
    const char *dot = strrchr(bn_path_file_name(path), '.');
    return dot ? dot + 1 : "";
}

bool bn_path_has_extension(const char *path, const char *extensions) {
    return bn_text_is_among(bn_path_extension(path), extensions);
}

int bn_path_depth(const char *path) {
    int depth = 0;
    for (; *path; path++) depth += *path == '/';
    return depth;
}

bool bn_path_is_url(const char *path) {
    size_t scheme = strcspn(path, ":/\\"); /* One letter is a drive. */
    return scheme > 1 && strncmp(path + scheme, "://", 3) == 0 &&
           strncasecmp(path, "file:", 5) != 0;
}

void bn_path_unescape(char *path) {
    for (const char *in = path; *in; in++) {
        bool escape =
            in[0] == '%' && isxdigit((unsigned char)in[1]) && isxdigit((unsigned char)in[2]);
        long code = escape ? strtol((char[]){in[1], in[2], 0}, NULL, 16) : 0;
        *path++ = (char)(code ? code : *in);
        if (code) in += 2;
    }
    *path = 0;
}

char *bn_path_resolve(const char *from, const char *path) {
    char *joined = bn_format("%.*s%s", (int)(bn_path_file_name(from) - from), from, path);
    char *result = bn_alloc(strlen(joined) + 1, 1), *end = result, *rest = NULL;
    for (char *part = strtok_r(joined, "/\\", &rest); part; part = strtok_r(NULL, "/\\", &rest)) {
        if (strcmp(part, "..") == 0) {
            end = strrchr(result, '/') ?: result;
            *end = 0;
        } else if (strcmp(part, ".") != 0) {
            if (end > result) *end++ = '/';
            end = stpcpy(end, part);
        }
    }
    free(joined);
    return result;
}
