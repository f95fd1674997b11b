#include "shared/render/geometry/bvh_build.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/base/rng.h"

enum { MAIN_TREE, CHANGES_TREE, NO_TREE };

/* Where an item is in the previous hierarchy. */
typedef struct {
    uint32_t tree, id;
} location;

typedef struct {
    bn_bvh_item *items;
    uint32_t count;
    location *locations;
    bn_tree_options options;
    GHashTable *prototypes; /* From a mesh's hash to a reference to its tree. */
    GPtrArray *created;     /* References to the placed meshes that are new. */
} builder;

static guint hash_words(const void *data, size_t size) {
    uint64_t hash = 0, word = 0;
    for (size_t at = 0; at < size; at += sizeof word) {
        memcpy(&word, (const char *)data + at, sizeof word);
        hash = bn_mix64(hash ^ word);
    }
    return (guint)hash;
}

static guint hash_key(const void *key) { return hash_words(key, sizeof(bn_placement_key)); }
static gboolean same_key(const void *a, const void *b) {
    return memcmp(a, b, sizeof(bn_placement_key)) == 0;
}
static guint hash_mesh(const void *hash) { return hash_words(hash, sizeof(bn_hash)); }
static gboolean same_mesh(const void *a, const void *b) {
    return memcmp(a, b, sizeof(bn_hash)) == 0;
}
static void release_tree(void *tree) { bn_mesh_tree_release(tree); }
static void release_placed(void *placed) { bn_placed_mesh_release(placed); }

/* Gives items the placed meshes of `previous` that have their keys, and keeps its prototypes. */
static void find_unchanged(builder *b, const bn_bvh *previous) {
    /* Items with one key form a list, whose head is in the table. */
    g_autoptr(GHashTable) waiting = g_hash_table_new(hash_key, same_key);
    bn_bvh_item **twins = bn_alloc(b->count, sizeof(bn_bvh_item *));
    for (uint32_t i = 0; i < b->count; i++) {
        twins[i] = g_hash_table_lookup(waiting, &b->items[i].key);
        g_hash_table_insert(waiting, &b->items[i].key, &b->items[i]);
    }
    for (uint32_t tree = 0; tree < previous->tree_count; tree++)
        for (uint32_t id = 0; id < previous->trees[tree]->count; id++) {
            bn_placed_mesh *placed = previous->trees[tree]->meshes[id];
            if (placed->prototype)
                g_hash_table_insert(b->prototypes, &placed->key.mesh,
                                    bn_mesh_tree_retain(placed->prototype));
            bn_bvh_item *item = g_hash_table_lookup(waiting, &placed->key);
            if (!item) continue;
            g_hash_table_insert(waiting, &item->key, twins[item - b->items]);
            item->placed = placed;
            b->locations[item - b->items] = (location){tree, id};
        }
    free(twins);
}

static bool place(builder *b, bn_bvh_item *item, bn_error *err) {
    bn_mesh_tree *prototype = NULL;
    if (item->key.instanced && !(prototype = g_hash_table_lookup(b->prototypes, &item->key.mesh))) {
        prototype = bn_mesh_tree_create_prototype(item->blob, item->mesh, b->options, err);
        if (!prototype) return false;
        g_hash_table_insert(b->prototypes, &item->key.mesh, prototype);
    }
    item->placed = bn_placed_mesh_create(&item->key, item->blob, item->mesh, prototype);
    g_ptr_array_add(b->created, item->placed);
    return bn_max_component(item->placed->reach) <= 2 * BN_MAX_COORDINATE ||
           bn_fail(err, "an object has been moved more than %g m away", BN_MAX_COORDINATE);
}

static void keep_tree(const builder *b, bn_bvh *bvh, const bn_bvh *previous, uint32_t tree) {
    bn_tree_entry *entries = bn_bvh_add_tree(bvh, bn_mesh_tree_retain(previous->trees[tree]));
    for (uint32_t i = 0; i < b->count; i++)
        if (b->locations[i].tree == tree) entries[b->locations[i].id].part = b->items[i].part;
}

/* Of all the items, or of those that are not in the main tree. */
static bool build_tree(const builder *b, bn_bvh *bvh, bool changes_only, bn_error *err) {
    bn_placed_mesh **meshes = bn_alloc(b->count, sizeof(bn_placed_mesh *));
    uint32_t *parts = bn_alloc(b->count, sizeof *parts), count = 0;
    for (uint32_t i = 0; i < b->count; i++) {
        if (changes_only && b->locations[i].tree == MAIN_TREE) continue;
        meshes[count] = b->items[i].placed;
        parts[count++] = b->items[i].part;
    }
    bn_tree_options options = b->options;
    options.hasty = changes_only;
    bn_mesh_tree *tree = bn_mesh_tree_create(meshes, count, options, err);
    bn_tree_entry *entries = tree ? bn_bvh_add_tree(bvh, tree) : NULL;
    for (uint32_t i = 0; tree && i < count; i++) entries[i].part = parts[i];
    free(meshes);
    free(parts);
    return tree != NULL;
}

/* The main tree is kept while most of it is in use, and it holds most of the scene. */
static bool build_trees(const builder *b, bn_bvh *bvh, const bn_bvh *previous, bn_error *err) {
    uint64_t sizes[NO_TREE + 1] = {0};
    for (uint32_t i = 0; i < b->count; i++)
        sizes[b->locations[i].tree] += bn_placed_mesh_size(b->items[i].placed);
    uint64_t changed = sizes[CHANGES_TREE] + sizes[NO_TREE];
    if (sizes[MAIN_TREE] <= changed || 2 * sizes[MAIN_TREE] <= previous->trees[MAIN_TREE]->size)
        return build_tree(b, bvh, false, err);
    keep_tree(b, bvh, previous, MAIN_TREE);
    if (sizes[NO_TREE] > 0) return build_tree(b, bvh, true, err);
    if (changed > 0) keep_tree(b, bvh, previous, CHANGES_TREE);
    return true;
}

bool bn_bvh_build(bn_bvh *bvh, bn_bvh_item *items, uint32_t count, const bn_bvh *previous,
                  bn_tree_options options, bn_error *err) {
    builder b = {items,
                 count,
                 bn_alloc(count, sizeof(location)),
                 options,
                 g_hash_table_new_full(hash_mesh, same_mesh, NULL, release_tree),
                 g_ptr_array_new_with_free_func(release_placed)};
    *bvh = (bn_bvh){0};
    for (uint32_t i = 0; i < count; i++) b.locations[i].tree = NO_TREE;
    if (previous->tree_count > 0) find_unchanged(&b, previous);
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) ok = items[i].placed || place(&b, &items[i], err);
    ok = ok && build_trees(&b, bvh, previous, err);
    g_ptr_array_unref(b.created);
    g_hash_table_unref(b.prototypes);
    free(b.locations);
    return ok;
}
