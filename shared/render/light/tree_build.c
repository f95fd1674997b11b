/* Building the light tree from the top: a node halves its lights until it has eight groups. */
#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/render/light/tree.h"

enum { KEYS = 6 };

typedef struct {
    bn_glow glow;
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
    bn_vec3 v = key < 3 ? it->glow.center : it->glow.axis;
    return key % 3 == 0 ? v.x : (key % 3 == 1 ? v.y : v.z);
}

/* Lights that face opposite ways count as far apart as the group is wide. */
static int widest_key(group g) {
    bn_vec3 low[2] = {g.items->glow.center, g.items->glow.axis}, high[2] = {low[0], low[1]};
    for (const item *it = g.items; it < g.items + g.count; it++) {
        low[0] = bn_lowest(low[0], it->glow.center), high[0] = bn_highest(high[0], it->glow.center);
        low[1] = bn_lowest(low[1], it->glow.axis), high[1] = bn_highest(high[1], it->glow.axis);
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
static bn_glow enclose(const bn_glow *glows, uint32_t count) {
    bn_glow all = {0};
    for (uint32_t i = 0; i < count; i++) all.intensity += glows[i].intensity;
    for (uint32_t i = 0; i < count; i++) {
        all.center = bn_add_scaled(all.center, glows[i].center, glows[i].intensity / all.intensity);
        all.axis = bn_add_scaled(all.axis, glows[i].axis, glows[i].intensity / all.intensity);
    }
    all.axis = bn_normalize_or(all.axis, glows[0].axis);
    for (uint32_t i = 0; i < count; i++) {
        const bn_glow *glow = &glows[i];
        float turn =
            bn_angle_of(bn_length(bn_cross(all.axis, glow->axis)), bn_dot(all.axis, glow->axis));
        all.radius = bn_max(all.radius, bn_length(bn_sub(glow->center, all.center)) + glow->radius);
        all.spread = bn_max(all.spread, bn_min(turn + glow->spread, BN_PI));
        all.falloff = bn_max(all.falloff, glow->falloff);
    }
    return all;
}

static void set_lane(bn_tree_node *node, uint32_t lane, const bn_glow *glow, double total) {
    const float slack = 1e-3f; /* Radians, against rounding at the edge of a cone. */
    node->center[0][lane] = glow->center.x, node->axis[0][lane] = glow->axis.x;
    node->center[1][lane] = glow->center.y, node->axis[1][lane] = glow->axis.y;
    node->center[2][lane] = glow->center.z, node->axis[2][lane] = glow->axis.z;
    node->radius[lane] = glow->radius;
    node->cos_spread[lane] = cosf(bn_min(glow->spread + slack, BN_PI));
    node->sin_spread[lane] = bn_other_leg(node->cos_spread[lane]);
    node->cos_falloff[lane] = bn_max(cosf(glow->falloff), 0);
    node->intensity[lane] = (float)(glow->intensity / total);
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
static bn_glow add_node(builder *b, group g, uint32_t place) {
    uint32_t index = (uint32_t)b->node_count++, parts = parts_for(g.count);
    bn_tree_node *node = &b->tree.nodes[index];
    b->tree.node_places[index] = place;
    group groups[BN_TREE_WIDTH];
    bn_glow glows[BN_TREE_WIDTH];
    divide(g, parts, groups);
    for (uint32_t lane = 0; lane < parts; lane++) {
        const item *first = groups[lane].items;
        if (groups[lane].count == 1) {
            node->children[lane] = ~(int32_t)first->light;
            b->tree.light_places[first->light] = index * BN_TREE_WIDTH + lane;
            glows[lane] = first->glow;
        } else {
            node->children[lane] = (int32_t)b->node_count;
            glows[lane] = add_node(b, groups[lane], index * BN_TREE_WIDTH + lane);
        }
        set_lane(node, lane, &glows[lane], b->total_intensity);
    }
    return enclose(glows, parts);
}

bn_light_tree bn_light_tree_build(const bn_glow *lights, uint32_t count) {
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
    return b.tree;
}

void bn_light_tree_free(bn_light_tree *tree) {
    free(tree->nodes);
    free(tree->light_places);
    free(tree->node_places);
}
