/* name_index.h: numbers by name. It copies the names. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef GHashTable bn_name_index;

static inline bn_name_index *bn_name_index_create(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static inline void bn_name_index_destroy(bn_name_index *index) { g_hash_table_destroy(index); }

/* Leaves *number as it is if the name has none. */
static inline bool bn_name_index_find(bn_name_index *index, const char *name, uint32_t *number) {
    const uint32_t *found = g_hash_table_lookup(index, name);
    if (found) *number = *found;
    return found != NULL;
}

static inline void bn_name_index_set(bn_name_index *index, const char *name, uint32_t number) {
    g_hash_table_insert(index, g_strdup(name), g_memdup2(&number, sizeof number));
}
