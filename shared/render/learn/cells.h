/* cells.h: a division of a scene's surfaces, by place and by normal, into cells that matter about
 * equally. It is a k-d tree, and holds no pointer. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "shared/render/math/vectors.h"

enum { BN_MAX_CELLS = 128, BN_CELL_AXES = 6 };

/* A position, and then a normal. */
typedef struct {
    float at[BN_CELL_AXES];
} bn_cell_key;

typedef struct {
    float split;
    uint32_t axis;
    int16_t children[2]; /* A later node, or the complement of a cell. */
} bn_cell_node;

typedef struct {
    uint32_t count; /* Of cells, which is one more than that of nodes. */
    bn_cell_node nodes[BN_MAX_CELLS - 1];
} bn_cells;

static inline bn_cell_key bn_cell_key_of(bn_vec3 position, bn_vec3 normal) {
    return (bn_cell_key){{position.x, position.y, position.z, normal.x, normal.y, normal.z}};
}

/* A visit, and how much it matters. */
typedef struct {
    bn_cell_key key;
    float weight;
} bn_cell_visit;

/* Reorders the visits. Opposite normals count as about `length` metres apart. */
void bn_cells_build(bn_cells *cells, bn_cell_visit *visits, size_t count, float length);

/* Finds the cells of at most BN_BATCH_LANES keys. */
void bn_cells_find(const bn_cells *cells, const bn_cell_key *keys, uint32_t count, uint32_t *out);
