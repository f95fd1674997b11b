#include "shared/render/geometry/bvh.h"

#include <stdlib.h>

#include "shared/base/memory.h"

/* Of a hit's distance plus its mesh's reach: more than the distance can be wrong by. */
static const float TIE_SHARE = 0x1p-14f;

bn_tree_entry *bn_bvh_add_tree(bn_bvh *bvh, bn_mesh_tree *tree) {
    bn_tree_entry *entries = bn_alloc(tree->count, sizeof *entries);
    for (uint32_t i = 0; i < tree->count; i++)
        entries[i] = (bn_tree_entry){BN_NO_PART, bn_max_component(tree->meshes[i]->reach)};
    bvh->trees[bvh->tree_count] = tree;
    return bvh->entries[bvh->tree_count++] = entries;
}

void bn_bvh_clear(bn_bvh *bvh) {
    for (uint32_t i = 0; i < bvh->tree_count; i++) {
        bn_mesh_tree_release(bvh->trees[i]);
        free(bvh->entries[i]);
    }
    bvh->tree_count = 0;
}

typedef struct {
    bn_span *spans; /* Cut short as hits are found. */
    const bn_hit_filter *filter;
    const bn_tree_entry *entries;
    bn_hit *nearest;
    float *seconds; /* The distances of the hits behind those. */
} query;

static void walk_trees(const bn_bvh *bvh, query *q, uint32_t count, bn_crossing_visitor *visit) {
    for (uint32_t i = 0; i < bvh->tree_count; i++) {
        q->entries = bvh->entries[i];
        bn_tree_walk(&bvh->trees[i]->triangles, q->spans, count, visit, q);
        bn_tree_walk(&bvh->trees[i]->instances, q->spans, count, visit, q);
    }
}

static inline bool counts(const query *q, const bn_crossing *crossing, bn_hit *out) {
    *out = (bn_hit){q->entries[crossing->id.mesh].part, crossing->id.triangle, crossing->distance,
                    crossing->weights, crossing->cross};
    return out->part != BN_NO_PART &&
           (!q->filter || q->filter->accepts(q->filter->context, crossing->span, out));
}

/* The span is cut a little behind the hit rather than at it, so that the walk goes on to what lies
 * in the same place: no second ray is needed to learn that nothing does. */
static void rank(void *context, const bn_crossing *crossing) {
    const query *q = context;
    bn_hit hit, *nearest = &q->nearest[crossing->span];
    if (!counts(q, crossing, &hit)) return;
    float *second = &q->seconds[crossing->span], *far = &q->spans[crossing->span].far;
    *second = bn_min(*second, bn_max(hit.distance, nearest->distance));
    if (hit.distance >= nearest->distance) return;
    hit.tie_range = TIE_SHARE * (hit.distance + q->entries[crossing->id.mesh].reach);
    *nearest = hit;
    *far = bn_min(*far, hit.distance + hit.tie_range);
}

void bn_bvh_find_nearest(const bn_bvh *bvh, const bn_span *spans, uint32_t count,
                         const bn_hit_filter *filter, bn_hit *hits) {
    if (count == 0) return;
    bn_span shortened[count];
    float seconds[count];
    for (uint32_t i = 0; i < count; i++) {
        shortened[i] = spans[i];
        hits[i] = (bn_hit){BN_NO_PART, .distance = INFINITY};
        seconds[i] = INFINITY;
    }
    walk_trees(bvh, &(query){shortened, filter, .nearest = hits, .seconds = seconds}, count, rank);
    for (uint32_t i = 0; i < count; i++)
        if (seconds[i] > hits[i].distance + hits[i].tie_range) hits[i].tie_range = 0;
}

static void block(void *context, const bn_crossing *crossing) {
    const query *q = context;
    bn_hit hit;
    if (counts(q, crossing, &hit)) q->spans[crossing->span].far = -INFINITY;
}

void bn_bvh_find_blocked(const bn_bvh *bvh, const bn_span *spans, uint32_t count,
                         const bn_hit_filter *filter, bool *blocked) {
    if (count == 0) return;
    bn_span shortened[count];
    for (uint32_t i = 0; i < count; i++) shortened[i] = spans[i];
    walk_trees(bvh, &(query){shortened, filter}, count, block);
    for (uint32_t i = 0; i < count; i++) blocked[i] = shortened[i].far == -INFINITY;
}
