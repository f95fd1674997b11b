/* Building the light tree from the top: a node halves its lights until it has eight groups. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/render/light/tree.h"

enum { KEYS = 6 };

struct bn_tree_input {
    atomic_uint references;
    uint32_t count;
    bn_light_bounds lights[];
};

typedef struct {
    bn_light_bounds bounds;
    uint32_t light;
} item;

typedef struct {
    item *items;
    uint32_t count;
} group;

typedef struct {
    bn_light_tree tree;
    size_t node_count;
    double total_intensity;
} builder;

/* Lights are sorted by place or by direction. */
static float key_of(const item *it, int key) {
    bn_vec3 v = key < 3 ? it->bounds.center : it->bounds.axis;
    return key % 3 == 0 ? v.x : (key % 3 == 1 ? v.y : v.z);
}

/* Lights that face opposite ways count as far apart as the group is wide. */
static int widest_key(group g) {
    bn_vec3 low[2] = {g.items->bounds.center, g.items->bounds.axis}, high[2] = {low[0], low[1]};
    for (const item *it = g.items; it < g.items + g.count; it++) {
        low[0] = bn_lowest(low[0], it->bounds.center),
        high[0] = bn_highest(high[0], it->bounds.center);
        low[1] = bn_lowest(low[1], it->bounds.axis), high[1] = bn_highest(high[1], it->bounds.axis);
    }
    bn_vec3 size = bn_sub(high[0], low[0]);
    bn_vec3 turn = bn_scale(bn_sub(high[1], low[1]), 0.3f * bn_max_component(size));
    float widths[KEYS] = {size.x, size.y, size.z, turn.x, turn.y, turn.z};
    int widest = 0;
    for (int key = 1; key < KEYS; key++)
        if (widths[key] > widths[widest]) widest = key;
    return widest;
}

/* Moves the `rank` lowest items to the front, by Hoare's selection. */
static void select_lowest(group g, int key, uint32_t rank) {
    for (int64_t low = 0, high = (int64_t)g.count - 1; low < high;) {
        float pivot = key_of(&g.items[(low + high) / 2], key);
        int64_t i = low, j = high;
        while (i <= j) {
            while (key_of(&g.items[i], key) < pivot) i++;
            while (key_of(&g.items[j], key) > pivot) j--;
            if (i > j) break;
            item swapped = g.items[i];
            g.items[i++] = g.items[j];
            g.items[j--] = swapped;
        }
        if (rank <= j)
            high = j;
        else if (rank >= i)
            low = i;
        else
            return;
    }
}

/* Fills `parts` groups of nearly equal size, and keeps the lowest nodes full. */
static void divide(group g, uint32_t parts, group *out) {
    if (parts == 1) {
        *out = g;
        return;
    }
    uint32_t first_parts = parts / 2, rank = (uint32_t)((uint64_t)g.count * first_parts / parts);
    select_lowest(g, widest_key(g), rank);
    divide((group){g.items, rank}, first_parts, out);
    divide((group){g.items + rank, g.count - rank}, parts - first_parts, out + first_parts);
}

/* The centre and axis are means by intensity, so the estimate follows where the light really is. */
static bn_light_bounds enclose(const bn_light_bounds *children, uint32_t count) {
    bn_light_bounds all = {0};
    for (uint32_t i = 0; i < count; i++) all.intensity += children[i].intensity;
    for (uint32_t i = 0; i < count; i++) {
        all.center =
            bn_add_scaled(all.center, children[i].center, children[i].intensity / all.intensity);
        all.axis = bn_add_scaled(all.axis, children[i].axis, children[i].intensity / all.intensity);
    }
    all.axis = bn_normalize_or(all.axis, children[0].axis);
    for (uint32_t i = 0; i < count; i++) {
        const bn_light_bounds *bounds = &children[i];
        float turn = bn_angle_of(bn_length(bn_cross(all.axis, bounds->axis)),
                                 bn_dot(all.axis, bounds->axis));
        all.radius =
            bn_max(all.radius, bn_length(bn_sub(bounds->center, all.center)) + bounds->radius);
        all.spread = bn_max(all.spread, bn_min(turn + bounds->spread, BN_PI));
        all.falloff = bn_max(all.falloff, bounds->falloff);
    }
    return all;
}

static void set_child(bn_tree_node *node, uint32_t child, const bn_light_bounds *bounds,
                      double total) {
    const float slack = 1e-3f; /* Radians, against rounding at the edge of a cone. */
    node->center[0][child] = bounds->center.x, node->axis[0][child] = bounds->axis.x;
    node->center[1][child] = bounds->center.y, node->axis[1][child] = bounds->axis.y;
    node->center[2][child] = bounds->center.z, node->axis[2][child] = bounds->axis.z;
    node->radius[child] = bounds->radius;
    node->cos_spread[child] = cosf(bn_min(bounds->spread + slack, BN_PI));
    node->sin_spread[child] = bn_sine_from_cosine(node->cos_spread[child]);
    node->cos_falloff[child] = bn_max(cosf(bounds->falloff), 0);
    node->intensity[child] = (float)(bounds->intensity / total);
}

static uint32_t parts_for(uint32_t count) {
    if (count <= BN_TREE_WIDTH) return count;
    uint32_t leaves = (count + BN_TREE_WIDTH - 1) / BN_TREE_WIDTH;
    return leaves < BN_TREE_WIDTH ? leaves : BN_TREE_WIDTH;
}

static size_t count_nodes(uint32_t lights) {
    if (lights <= BN_TREE_WIDTH) return 1;
    uint32_t parts = parts_for(lights);
    return 1 + parts * count_nodes((lights + parts - 1) / parts);
}

/* Returns the bounds of the node that it adds. */
static bn_light_bounds add_node(builder *b, group g, uint32_t place) {
    uint32_t index = (uint32_t)b->node_count++, parts = parts_for(g.count);
    bn_tree_node *node = &b->tree.nodes[index];
    b->tree.node_places[index] = place;
    group groups[BN_TREE_WIDTH];
    bn_light_bounds children[BN_TREE_WIDTH];
    divide(g, parts, groups);
    for (uint32_t child = 0; child < parts; child++) {
        const item *first = groups[child].items;
        if (groups[child].count == 1) {
            node->children[child] = ~(int32_t)first->light;
            b->tree.light_places[first->light] = index * BN_TREE_WIDTH + child;
            children[child] = first->bounds;
        } else {
            node->children[child] = (int32_t)b->node_count;
            children[child] = add_node(b, groups[child], index * BN_TREE_WIDTH + child);
        }
        set_child(node, child, &children[child], b->total_intensity);
    }
    return enclose(children, parts);
}

bn_light_tree bn_light_tree_build(const bn_light_bounds *lights, uint32_t count) {
    if (count == 0) return (bn_light_tree){0};
    size_t nodes = count_nodes(count);
    builder b = {.tree = {bn_alloc_aligned(nodes, sizeof(bn_tree_node)),
                          bn_alloc(count, sizeof(uint32_t)), bn_alloc(nodes, sizeof(uint32_t))}};
    item *items = bn_alloc(count, sizeof *items);
    for (uint32_t i = 0; i < count; i++) {
        items[i] = (item){lights[i], i};
        b.total_intensity += lights[i].intensity;
    }
    add_node(&b, (group){items, count}, 0);
    free(items);
    b.tree.input = bn_alloc(1, sizeof *b.tree.input + count * sizeof *lights);
    b.tree.input->references = 1;
    b.tree.input->count = count;
    memcpy(b.tree.input->lights, lights, count * sizeof *lights);
    return b.tree;
}

bn_light_tree bn_light_tree_rebuild(const bn_light_tree *previous, const bn_light_bounds *lights,
                                    uint32_t count) {
    struct bn_tree_input *input = previous ? previous->input : NULL;
    if (!input || input->count != count ||
        memcmp((const void *)input->lights, (const void *)lights, count * sizeof *lights) != 0)
        return bn_light_tree_build(lights, count);
    atomic_fetch_add(&input->references, 1);
    return *previous;
}

void bn_light_tree_free(bn_light_tree *tree) {
    if (!tree->input || atomic_fetch_sub(&tree->input->references, 1) > 1) return;
    free(tree->input);
    free(tree->nodes);
    free(tree->light_places);
    free(tree->node_places);
}
