#include "shared/render/geometry/tree_walk.h"

#include <float.h>

#include "shared/simd/lane_sets.h"

enum { WALKERS = 64, ALL_PLACES = (1 << BN_NODE_BOXES) - 1 };

/* More than a distance to a box or a corner errs by. */
static const float SLACK = 0x1p-20f;

/* Boxes that a ray has still to go through. One that is out of reach leaves its place free. */
typedef struct {
    _Alignas(64) float distances[BN_NODE_BOXES];
    uint32_t links[BN_NODE_BOXES];
} box_set;

/* A ray on its way through a tree, in that tree's space. */
typedef struct {
    box_set ahead;
    const void *next; /* The node, or the corners of the leaf, that it has come to... */
    uint32_t link;
    float distance; /* ...and how far off that box is. */
    float origin[3], inverse[3];
    uint32_t entries[3]; /* Of the planes that it meets first, in a node's floats. */
    float near, far;     /* With slack. */
    uint32_t put_by;     /* Sets on its stack. */

    float direction[3];
    /* Triangles are sheared so that the ray runs along the last of these axes. */
    uint32_t axes[3];
    float shear[2];
    uint32_t span, leaf;
    const bn_box_tree *tree;
    const bn_tree_instance *instance; /* Whose prototype that is, or NULL. */
    uint32_t put_by_outside;          /* Of that. */
} walker;

/* A set is put by when a node's children do not fit, so the next has only boxes from lower down. */
typedef box_set box_stack[2 * (BN_MAX_TREE_DEPTH + 2)];

typedef struct {
    const bn_box_tree *tree;
    const bn_span *spans;
    walker *walkers;
    box_stack *stacks;
} walk;

BN_INLINE void aim(walker *w, const float origin[3], const float direction[3]) {
    UNROLLED for (uint32_t axis = 0; axis < 3; axis++) {
        w->origin[axis] = origin[axis];
        w->direction[axis] = direction[axis];
        w->inverse[axis] = bn_clamp(1 / direction[axis], -1e18f, 1e18f);
        w->entries[axis] = (2 * axis + (w->inverse[axis] < 0)) * BN_NODE_BOXES;
    }
    float x = fabsf(direction[0]), y = fabsf(direction[1]), z = fabsf(direction[2]);
    static const uint32_t AXES[4][3] = {{1, 2, 0}, {2, 0, 1}, {0, 1, 2}, {0, 1, 2}};
    const uint32_t *axes = AXES[(y > x) + 2 * (z > bn_max(x, y))];
    memcpy(w->axes, axes, sizeof w->axes);
    w->shear[0] = w->direction[axes[0]] * w->inverse[axes[2]];
    w->shear[1] = w->direction[axes[1]] * w->inverse[axes[2]];
}

BN_INLINE void aim_along(walker *w, const bn_ray *ray) {
    aim(w, (float[]){ray->origin.x, ray->origin.y, ray->origin.z},
        (float[]){ray->direction.x, ray->direction.y, ray->direction.z});
}

BN_INLINE void set_far(walker *w, const bn_span *span) {
    w->far = bn_min(span->far * (1 + SLACK), FLT_MAX / 2);
}

BN_INLINE void clear(box_set *set) {
    UNROLLED for (uint32_t i = 0; i < BN_NODE_BOXES; i += LANES)
        store(&set->distances[i], all(FLT_MAX));
}

BN_INLINE void put_by(const walk *all_rays, walker *w) {
    all_rays->stacks[w - all_rays->walkers][w->put_by++] = w->ahead;
    clear(&w->ahead);
}

BN_INLINE void start(const walk *all_rays, walker *w, uint32_t index) {
    const bn_span *span = &all_rays->spans[index];
    aim_along(w, &span->ray);
    clear(&w->ahead);
    w->span = index;
    w->near = span->near * (1 - SLACK);
    set_far(w, span);
    w->put_by = 0;
    w->instance = NULL;
    w->tree = all_rays->tree;
    w->next = w->tree->nodes;
}

/* Takes the nearest box out of the set. A distance's last four bits make way for its place. */
BN_INLINE void step(walker *w) {
    floats least = all(FLT_MAX);
    UNROLLED for (int32_t i = 0; i < BN_NODE_BOXES; i += LANES) {
        ints keys = (as_ints(load(&w->ahead.distances[i])) & ~15) | (lane_numbers() + i);
        least = i ? lesser(least, as_floats(keys)) : as_floats(keys);
    }
    least = least_of_lanes(least);
    uint32_t key;
    memcpy(&key, &least, sizeof key);
    w->distance = w->ahead.distances[key & 15];
    w->link = w->ahead.links[key & 15];
    w->ahead.distances[key & 15] = FLT_MAX;
}

/* Copies the boxes in the places `chosen` to the places `free`, of which there are enough. */
BN_INLINE void add_boxes(box_set *set, uint32_t free, const floats *distances,
                         const uint32_t *links, uint32_t chosen) {
#if defined(__x86_64__) && LANES == 16
    floats packed = _mm512_mask_compress_ps(all(FLT_MAX), (__mmask16)chosen, *distances);
    store(set->distances, _mm512_mask_expand_ps(load(set->distances), (__mmask16)free, packed));
    __m512i *own = (__m512i *)set->links;
    *own = _mm512_mask_expand_epi32(
        *own, (__mmask16)free, _mm512_maskz_compress_epi32((__mmask16)chosen, *(__m512i *)links));
#else
    for (; chosen; chosen &= chosen - 1, free &= free - 1) {
        set->distances[__builtin_ctz(free)] = ((const float *)distances)[__builtin_ctz(chosen)];
        set->links[__builtin_ctz(free)] = links[__builtin_ctz(chosen)];
    }
#endif
}

/* Adds the children whose boxes the ray passes through. */
BN_INLINE void open_node(const walk *all_rays, walker *w) {
    const bn_box_node *node = w->next;
    floats distances[BN_NODE_BOXES / LANES];
    uint32_t met = 0, taken = 0;
    UNROLLED for (uint32_t i = 0; i < BN_NODE_BOXES; i += LANES) {
        floats enters = all(w->near), leaves = all(w->far);
        UNROLLED for (uint32_t axis = 0; axis < 3; axis++) {
            const float *planes = (const float *)node->planes + i;
            floats first = load(planes + w->entries[axis]);
            floats second = load(planes + (w->entries[axis] ^ BN_NODE_BOXES));
            enters = greater(enters, (first - w->origin[axis]) * w->inverse[axis]);
            leaves = lesser(leaves, (second - w->origin[axis]) * w->inverse[axis]);
        }
        distances[i / LANES] = enters;
        met |= lanes_at_most(enters, leaves * (1 + SLACK)) << i;
        taken |= lanes_at_most(load(&w->ahead.distances[i]), all(w->far)) << i;
    }
    if (__builtin_expect(__builtin_popcount(met) + __builtin_popcount(taken) > BN_NODE_BOXES, 0)) {
        put_by(all_rays, w);
        taken = 0;
    }
    add_boxes(&w->ahead, ALL_PLACES ^ taken, distances, node->links, met);
}

static void enter_instance(const walk *all_rays, walker *w) {
    const bn_ray *ray = &all_rays->spans[w->span].ray;
    const bn_tree_instance *instance = &w->tree->instances[bn_leaf_first(w->link)];
    const double *shift = instance->translation;
    double from[3] = {ray->origin.x - shift[0], ray->origin.y - shift[1], ray->origin.z - shift[2]};
    float origin[3], direction[3];
    for (int i = 0; i < 3; i++) {
        const double *row = instance->inverse[i];
        origin[i] = (float)(row[0] * from[0] + row[1] * from[1] + row[2] * from[2]);
        direction[i] = (float)(row[0] * ray->direction.x + row[1] * ray->direction.y +
                               row[2] * ray->direction.z);
    }
    aim(w, origin, direction);
    w->instance = instance;
    w->tree = instance->prototype;
    w->next = w->tree->nodes;
    put_by(all_rays, w);
    w->put_by_outside = w->put_by;
    open_node(all_rays, w);
}

/* Goes back to the sets that were put by, until one has a box within reach or none is left. */
static void go_back(const walk *all_rays, walker *w) {
    while (w->distance > w->far && w->put_by > 0) {
        if (w->instance && w->put_by == w->put_by_outside) {
            aim_along(w, &all_rays->spans[w->span].ray);
            w->instance = NULL;
            w->tree = all_rays->tree;
        }
        w->ahead = all_rays->stacks[w - all_rays->walkers][--w->put_by];
        step(w);
    }
}

/* The test of Woop, Benthin and Wald. Two triangles get the same number for their common edge, but
 * for its sign, so one of them takes the ray. Returns a bit for each lane that does. */
BN_INLINE uint32_t pierced(const walker *w, const float *corners, size_t stride) {
    floats x[3], y[3], z[3];
    UNROLLED for (size_t i = 0; i < 3; i++, corners += 3 * stride) {
        z[i] = load(corners + w->axes[2] * stride) - w->origin[w->axes[2]];
        x[i] = load(corners + w->axes[0] * stride) - w->origin[w->axes[0]] - z[i] * w->shear[0];
        y[i] = load(corners + w->axes[1] * stride) - w->origin[w->axes[1]] - z[i] * w->shear[1];
        z[i] *= w->inverse[w->axes[2]];
    }
    floats a = x[1] * y[2] - y[1] * x[2], b = x[2] * y[0] - y[2] * x[0];
    floats c = x[0] * y[1] - y[0] * x[1];
    uint32_t inside = lanes_at_most(all(0), lesser(a, lesser(b, c))) ^
                      lanes_at_most(greater(a, greater(b, c)), all(0));
    return inside & lanes_at_most(at_least(lesser(z[0], lesser(z[1], z[2])), w->near),
                                  at_most(greater(z[0], greater(z[1], z[2])), w->far));
}

/* Adds the walker's number << 4 | the lane, for each triangle of its leaf that it pierces. */
BN_INLINE uint32_t open_leaf(const walk *all_rays, walker *w, uint32_t *found) {
    const float *corners = w->next;
    w->leaf = w->link;
    uint32_t triangles = bn_leaf_count(w->link), count = 0, i = 0;
    do {
        uint32_t lanes = pierced(w, corners + i, triangles) & ((1u << (triangles - i)) - 1);
        int32_t first = (int32_t)((w - all_rays->walkers) << 4 | i);
        store_lanes(found + count, lanes, as_floats(lane_numbers() + first));
        count += lane_count(lanes);
    } while (LANES < BN_LEAF_TRIANGLES && (i += LANES) < triangles);
    return count;
}

typedef struct {
    double x, y, z;
} exact;

BN_INLINE exact exact_at(const float *at, size_t stride) {
    return (exact){at[0], at[stride], at[2 * stride]};
}
BN_INLINE exact exact_minus(exact a, exact b) { return (exact){a.x - b.x, a.y - b.y, a.z - b.z}; }
BN_INLINE double exact_dot(exact a, exact b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
BN_INLINE exact exact_cross(exact a, exact b) {
    return (exact){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* In doubles, since floats would put the plane of a sliver further off than a ray's margin. */
BN_INLINE void measure(const walker *w, uint32_t lane, bn_crossing *out) {
    size_t stride = bn_leaf_count(w->leaf);
    const float *corners = (const float *)w->next + lane;
    exact first = exact_at(corners, stride), direction = exact_at(w->direction, 1);
    exact a = exact_minus(exact_at(corners + 3 * stride, stride), first);
    exact b = exact_minus(exact_at(corners + 6 * stride, stride), first);
    exact offset = exact_minus(first, exact_at(w->origin, 1));
    exact cross = exact_cross(a, b), aside = exact_cross(offset, direction);
    double inverse = 1 / exact_dot(cross, direction);
    out->span = w->span;
    out->distance = (float)(exact_dot(cross, offset) * inverse);
    out->weights.x = bn_clamp((float)(exact_dot(aside, b) * inverse), 0, 1);
    out->weights.y = bn_clamp((float)(-exact_dot(aside, a) * inverse), 0, 1 - out->weights.x);
    out->cross = bn_v3((float)cross.x, (float)cross.y, (float)cross.z);
}

/* Lists below are filled without branches: an item is written in any case, and counted if it stays.
 * The analyzer cannot follow that.
 * NOLINTBEGIN(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*) */

BN_INLINE void report(const walk *all_rays, uint32_t *found, uint32_t count,
                      bn_crossing_visitor *visit, void *context) {
    bn_crossing crossings[WALKERS * BN_LEAF_TRIANGLES];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const walker *w = &all_rays->walkers[found[i] >> 4];
        const bn_span *span = &all_rays->spans[w->span];
        measure(w, found[i] & 15, &crossings[kept]);
        found[kept] = found[i];
        float distance = crossings[kept].distance;
        kept += (distance > span->near) & (distance <= bn_min(span->far, FLT_MAX));
    }
    for (uint32_t i = 0; i < kept; i++) {
        walker *w = &all_rays->walkers[found[i] >> 4];
        const bn_span *span = &all_rays->spans[w->span];
        crossings[i].id = w->tree->ids[bn_leaf_first(w->leaf) + (found[i] & 15)];
        if (w->instance) crossings[i].id.mesh = w->instance->mesh;
        if (crossings[i].distance <= span->far) visit(context, &crossings[i]);
        set_far(w, span);
    }
}

BN_INLINE void open_leaves(const walk *all_rays, walker *const *walkers, uint32_t count,
                           bn_crossing_visitor *visit, void *context) {
    uint32_t found[WALKERS * BN_LEAF_TRIANGLES + LANES], found_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (walkers[i]->tree->instances)
            enter_instance(all_rays, walkers[i]);
        else
            found_count += open_leaf(all_rays, walkers[i], found + found_count);
    }
    report(all_rays, found, found_count, visit, context);
}

BN_INLINE void come_to_node(walker *w) {
    const char *node = w->next = &w->tree->nodes[w->link];
    UNROLLED for (size_t i = 0; i < sizeof(bn_box_node); i += 64) __builtin_prefetch(node + i);
}

BN_INLINE void come_to_leaf(walker *w) {
    if (w->tree->instances) return;
    size_t first = bn_leaf_first(w->link), count = bn_leaf_count(w->link);
    const float *corners = w->next = &w->tree->corners[9 * first];
    UNROLLED for (size_t i = 0; i <= 9; i++) __builtin_prefetch(corners + i * count);
    __builtin_prefetch(&w->tree->ids[first]);
}

BN_VECTOR_KERNEL(void, bn_tree_walk,
                 (const bn_box_tree *tree, const bn_span *spans, uint32_t count,
                  bn_crossing_visitor *visit, void *context),
                 (tree, spans, count, visit, context), BN_NODE_BOXES) {
    if (!tree->nodes || count == 0) return;
    size_t walker_count = count < WALKERS ? count : WALKERS;
    walker walkers[walker_count];
    box_stack stacks[walker_count];
    const walk all_rays = {tree, spans, walkers, stacks};
    walker *at_nodes[WALKERS + 1], *at_leaves[WALKERS + 1], *idle[WALKERS + 1], *busy[WALKERS];
    size_t nodes = 0, leaves = 0, idlers = 0;
    for (; idlers < walker_count; idlers++) idle[idlers] = &walkers[idlers];
    for (uint32_t next = 0; next < count || idlers < walker_count;) {
        for (; idlers > 0 && next < count; next++)
            start(&all_rays, at_nodes[nodes++] = idle[--idlers], next);
        for (size_t i = 0; i < nodes; i++) open_node(&all_rays, busy[i] = at_nodes[i]);
        open_leaves(&all_rays, at_leaves, (uint32_t)leaves, visit, context);
        for (size_t i = 0; i < leaves; i++) busy[nodes + i] = at_leaves[i];
        size_t busy_count = nodes + leaves;
        nodes = leaves = 0;
        for (size_t i = 0; i < busy_count; i++) step(busy[i]);
        for (size_t i = 0; i < busy_count; i++) {
            walker *w = at_nodes[nodes] = at_leaves[leaves] = idle[idlers] = busy[i];
            if (__builtin_expect(w->put_by > 0, 0)) go_back(&all_rays, w);
            size_t reached = w->distance <= w->far, leaf = w->link >> 31;
            nodes += reached - (reached & leaf);
            leaves += reached & leaf;
            idlers += 1 - reached;
        }
        for (size_t i = 0; i < nodes; i++) come_to_node(at_nodes[i]);
        for (size_t i = 0; i < leaves; i++) come_to_leaf(at_leaves[i]);
    }
}

/* NOLINTEND(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*) */
