/* bvh.h: finding triangles along rays.
 * A hierarchy is a main tree, which may have been built for an earlier state of the scene, and a
 * small one of what has changed since. Rays ignore what is no longer where the main tree has it.
 * What they find is the same however the triangles are divided between the two.
 * Threads: once it is built, any number may query it. */
#pragma once

#include "shared/render/geometry/mesh_tree.h"
#include "shared/render/geometry/tree_walk.h"

enum { BN_MAX_TREES = 2 };
#define BN_NO_PART UINT32_MAX

/* What one of a tree's meshes is now. */
typedef struct {
    uint32_t part; /* BN_NO_PART if it has been moved, hidden or removed. */
    float reach;
} bn_tree_entry;

typedef struct {
    uint32_t tree_count;
    bn_mesh_tree *trees[BN_MAX_TREES];
    bn_tree_entry *entries[BN_MAX_TREES]; /* As the tree's meshes. */
} bn_bvh;

typedef struct {
    uint32_t part; /* BN_NO_PART, and nothing else, for a miss. */
    uint32_t triangle;
    float distance;
    bn_vec2 weights; /* Of the second and third corner. */
    bn_vec3 cross;   /* Of the edges from the first corner; for an instance, in its prototype. */
    /* Above 0 if another triangle lies less than this behind it, and so perhaps in its plane. */
    float tie_range;
} bn_hit;

/* Decides which hits count. They come in no set order; `span` is the index of theirs. */
typedef struct {
    bool (*accepts)(void *context, uint32_t span, const bn_hit *hit);
    void *context;
} bn_hit_filter;

/* Takes over the reference to `tree`. Returns its entries, in which no mesh is a part yet. */
bn_tree_entry *bn_bvh_add_tree(bn_bvh *bvh, bn_mesh_tree *tree);
void bn_bvh_clear(bn_bvh *bvh);

/* In all of these, `filter` may be NULL. Many rays at once, up to a few thousand, go several times
 * as fast as one by one. */
void bn_bvh_find_nearest(const bn_bvh *bvh, const bn_span *spans, uint32_t count,
                         const bn_hit_filter *filter, bn_hit *hits);
void bn_bvh_find_blocked(const bn_bvh *bvh, const bn_span *spans, uint32_t count,
                         const bn_hit_filter *filter, bool *blocked);

static inline bn_hit bn_bvh_nearest(const bn_bvh *bvh, const bn_span *span,
                                    const bn_hit_filter *filter) {
    bn_hit hit;
    bn_bvh_find_nearest(bvh, span, 1, filter, &hit);
    return hit;
}

static inline bool bn_bvh_blocked(const bn_bvh *bvh, const bn_span *span,
                                  const bn_hit_filter *filter) {
    bool blocked = false;
    bn_bvh_find_blocked(bvh, span, 1, filter, &blocked);
    return blocked;
}
