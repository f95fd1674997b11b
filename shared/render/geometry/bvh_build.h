/* bvh_build.h: making a hierarchy, with as much as can be kept of an earlier one. */
#pragma once

#include "shared/render/geometry/bvh.h"

/* A mesh that the hierarchy is to hold. */
typedef struct {
    bn_placement_key key;
    bn_blob *blob;
    const bn_mesh *mesh;
    uint32_t part;
    bn_placed_mesh *placed; /* Out: it lasts as long as the hierarchy. */
} bn_bvh_item;

/* `previous` may be empty, and otherwise has the device of `options`. Whether it fails or not,
 * *bvh is then for bn_bvh_clear. */
bool bn_bvh_build(bn_bvh *bvh, bn_bvh_item *items, uint32_t count, const bn_bvh *previous,
                  bn_tree_options options, bn_error *err);
