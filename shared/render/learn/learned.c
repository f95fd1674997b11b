#include "shared/render/learn/learned.h"

#include "shared/scene/mesh.h"

static bool all_within(const float *values, size_t count, float low, float high) {
    for (size_t i = 0; i < count; i++)
        if (!(values[i] >= low && values[i] <= high)) return false;
    return true;
}

/* A node's children come after it, so every search ends. */
static bool check_cells(const bn_cells *cells) {
    if (cells->count > BN_MAX_CELLS) return false;
    for (int32_t at = 0, nodes = (int32_t)cells->count - 1; at < nodes; at++) {
        const bn_cell_node *node = &cells->nodes[at];
        if (node->axis >= BN_CELL_AXES) return false;
        for (int side = 0; side < 2; side++) {
            int32_t child = node->children[side];
            if (child < 0 ? ~child > nodes : child <= at || child >= nodes) return false;
        }
    }
    return true;
}

static bool is_unit(bn_vec3 v) { return fabsf(bn_dot(v, v) - 1) < 0.01f; }

static bool check_targets(const bn_targets *targets) {
    if (targets->count > BN_MAX_TARGETS) return false;
    for (uint32_t k = 0; k < targets->count; k++) {
        const bn_rectangle *r = &targets->rectangles[k];
        if (!is_unit(r->axes.x) || !is_unit(r->axes.y) || !is_unit(r->axes.z) ||
            !(bn_length(r->center) < 1e3f * BN_MAX_COORDINATE) ||
            !all_within((float[]){r->half.x, r->half.y}, 2, 1e-15f, 1e3f * BN_MAX_COORDINATE) ||
            !all_within(targets->radiance[k], BN_MAX_CELLS, 0, 1e9f))
            return false;
    }
    return targets->count == 0 || all_within(targets->background, BN_MAX_CELLS, 1e-6f, 1e9f);
}

bool bn_learned_check(const bn_learned *learned) {
    for (const bn_cell_level *level = learned->levels; level < learned->levels + BN_MAX_CELLS;
         level++)
        if (!all_within((float[]){level->importance, level->branches, level->onward}, 3, 0, 1e30f))
            return false;
    return check_cells(&learned->cells) && check_targets(&learned->openings) &&
           check_targets(&learned->bright) &&
           all_within(learned->group_weights, BN_MAX_GROUPS, 0, 1e30f);
}
