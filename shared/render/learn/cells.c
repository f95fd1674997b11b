#include "shared/render/learn/cells.h"

#include <stdbool.h>

/* A cell with fewer is not split, since too little could be learned about its halves. */
enum { LEAST_VISITS_TO_SPLIT = 200 };

typedef struct {
    bn_cell_visit *visits;
    size_t count;
    int16_t *link; /* Where the tree names it; NULL for the root. */
    float weight;  /* 0 if it is not to be split. */
    bn_cell_key mean;
} cell;

static cell cell_of(bn_cell_visit *visits, size_t count, int16_t *link) {
    cell c = {visits, count, link};
    if (count < LEAST_VISITS_TO_SPLIT) return c;
    for (const bn_cell_visit *visit = visits; visit < visits + count; visit++) {
        c.weight += visit->weight;
        for (int axis = 0; axis < BN_CELL_AXES; axis++)
            c.mean.at[axis] += visit->weight * visit->key.at[axis];
    }
    for (int axis = 0; axis < BN_CELL_AXES; axis++) c.mean.at[axis] /= c.weight;
    return c;
}

/* At the mean of the axis on which the visits are furthest from theirs. */
static bn_cell_node choose_split(const cell *c, float length) {
    float spreads[BN_CELL_AXES] = {0};
    for (const bn_cell_visit *visit = c->visits; visit < c->visits + c->count; visit++)
        for (int axis = 0; axis < BN_CELL_AXES; axis++)
            spreads[axis] += visit->weight * fabsf(visit->key.at[axis] - c->mean.at[axis]);
    uint32_t widest = 0;
    for (uint32_t axis = 1; axis < BN_CELL_AXES; axis++) {
        if (axis >= 3) spreads[axis] *= length / 2;
        if (spreads[axis] > spreads[widest]) widest = axis;
    }
    return (bn_cell_node){c->mean.at[widest], widest};
}

/* Moves those that are not above the split to the front, and counts them. */
static size_t partition(cell *c, const bn_cell_node *node) {
    size_t lower = 0;
    for (size_t i = 0; i < c->count; i++) {
        bn_cell_visit visit = c->visits[i];
        c->visits[i] = c->visits[lower];
        c->visits[lower] = visit;
        lower += visit.key.at[node->axis] <= node->split;
    }
    return lower;
}

static cell *heaviest(cell *all, uint32_t count) {
    cell *best = all;
    for (cell *c = all; c < all + count; c++)
        if (c->weight > best->weight) best = c;
    return best->weight > 0 ? best : NULL;
}

void bn_cells_build(bn_cells *cells, bn_cell_visit *visits, size_t count, float length) {
    cell all[BN_MAX_CELLS] = {cell_of(visits, count, NULL)};
    *cells = (bn_cells){.count = 1};
    for (cell *c; cells->count < BN_MAX_CELLS && (c = heaviest(all, cells->count));) {
        bn_cell_node split = choose_split(c, length);
        size_t lower = partition(c, &split);
        c->weight = 0;
        if (lower == 0 || lower == c->count) continue;
        bn_cell_node *node = &cells->nodes[cells->count - 1];
        *node = split;
        node->children[0] = (int16_t) ~(c - all);
        node->children[1] = (int16_t)~cells->count;
        if (c->link) *c->link = (int16_t)(cells->count - 1);
        all[cells->count++] = cell_of(c->visits + lower, c->count - lower, &node->children[1]);
        *c = cell_of(c->visits, lower, &node->children[0]);
    }
}

/* All keys take a step before any takes the next, so that their waits for memory overlap. */
void bn_cells_find(const bn_cells *cells, const bn_cell_key *keys, uint32_t count, uint32_t *out) {
    struct {
        uint16_t key, node;
    } searches[BN_BATCH_LANES];
    for (uint32_t i = 0; i < count; i++)
        searches[i].key = (uint16_t)i, searches[i].node = 0, out[i] = 0;
    for (uint32_t left = cells->count > 1 ? count : 0, kept = 0; left > 0; left = kept, kept = 0)
        for (uint32_t i = 0; i < left; i++) {
            uint16_t key = searches[i].key;
            const bn_cell_node *node = &cells->nodes[searches[i].node];
            int32_t child = node->children[keys[key].at[node->axis] > node->split];
            out[key] = (uint32_t)~child;
            searches[kept].key = key;
            searches[kept].node = (uint16_t)child;
            kept += child >= 0;
        }
}
