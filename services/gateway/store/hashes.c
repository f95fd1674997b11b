#include "services/gateway/store/hashes.h"

#include <stdlib.h>
#include <string.h>

#include "shared/scene/blob.h"

enum { DIGITS = BN_HASH_TEXT - 1 };

GHashTable *bn_hashes_create(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
}

void bn_hashes_add_from(GHashTable *hashes, bn_bytes text) {
    size_t run = 0;
    for (size_t i = 0; i <= text.size; i++) {
        bool is_digit = i < text.size && g_ascii_isxdigit(text.data[i]);
        if (!is_digit && run == DIGITS)
            g_hash_table_add(hashes, g_strndup((const char *)text.data + i - DIGITS, DIGITS));
        run = is_digit ? run + 1 : 0;
    }
}

bool bn_hashes_add_from_file(GHashTable *hashes, const char *path, bn_error *err) {
    bn_bytes text;
    if (!bn_file_read(path, SIZE_MAX, &text, err)) return err->kind == BN_ERR_MISSING;
    bn_hashes_add_from(hashes, text);
    free(text.data);
    return true;
}

bool bn_is_hash(const char *text) {
    return text && strspn(text, "0123456789abcdef") == DIGITS && !text[DIGITS];
}
