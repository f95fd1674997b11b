#include "services/importer/input/path_index.h"

#include <glib.h>
#include <string.h>

#include "services/importer/input/path.h"
#include "services/importer/input/text.h"
#include "shared/base/memory.h"

#define IMAGES "png jpg jpeg jfif webp bmp tga gif psd tif tiff exr hdr dds ktx2 tx"

enum { MAX_PARTS_COMPARED = 8 };

/* Each table has the best match for every ending of every path: "c", "b/c" and "a/b/c". */
struct bn_path_index {
    GHashTable *names, *image_stems;
};

/* NULL unless it names an image. "Old oak.tga.png" gives "old_oak". */
static char *image_stem(const char *path) {
    if (!bn_path_has_extension(path, IMAGES)) return NULL;
    char *stem = g_strdelimit(bn_text_fold(path), " ", '_');
    while (bn_path_has_extension(stem, IMAGES)) *strrchr(stem, '.') = 0;
    return stem;
}

/* Lists them from the shortest, and returns how many. */
static int endings_of(const char *path, const char *endings[MAX_PARTS_COMPARED]) {
    int count = 0;
    for (size_t at = strlen(path) + 1; at-- > 0 && count < MAX_PARTS_COMPARED;)
        if (at == 0 || path[at - 1] == '/') endings[count++] = path + at;
    return count;
}

/* Frees `key`, which may be NULL. */
static void add_endings(GHashTable *table, char *key, const char *path) {
    const char *endings[MAX_PARTS_COMPARED];
    for (int i = key ? endings_of(key, endings) : 0; i-- > 0;) {
        bn_path_match *best = g_hash_table_lookup(table, endings[i]);
        int deeper = best ? bn_path_depth(path) - bn_path_depth(best->path) : -1;
        if (deeper == 0) best->has_rival = true;
        if (deeper < 0)
            g_hash_table_insert(table, g_strdup(endings[i]),
                                g_memdup2(&(bn_path_match){path}, sizeof *best));
    }
    g_free(key);
}

/* Frees `key`, which may be NULL. */
static bn_path_match longest_ending(GHashTable *table, char *key) {
    const char *endings[MAX_PARTS_COMPARED];
    const bn_path_match *best = NULL;
    for (int i = key ? endings_of(key, endings) : 0; !best && i-- > 0;)
        best = g_hash_table_lookup(table, endings[i]);
    g_free(key);
    return best ? *best : (bn_path_match){0};
}

bn_path_index *bn_path_index_create(char *const *paths, size_t count) {
    bn_path_index *index = bn_alloc(1, sizeof *index);
    index->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    index->image_stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < count; i++) {
        add_endings(index->names, bn_text_fold(paths[i]), paths[i]);
        add_endings(index->image_stems, image_stem(paths[i]), paths[i]);
    }
    return index;
}

void bn_path_index_destroy(bn_path_index *index) {
    if (!index) return;
    g_hash_table_destroy(index->names);
    g_hash_table_destroy(index->image_stems);
    g_free(index);
}

bn_path_match bn_path_index_find(const bn_path_index *index, const char *wanted) {
    return longest_ending(index->names, bn_text_fold(wanted));
}

bn_path_match bn_path_index_find_converted(const bn_path_index *index, const char *wanted) {
    return longest_ending(index->image_stems, image_stem(wanted));
}
