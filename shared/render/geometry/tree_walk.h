/* tree_walk.h: taking rays through a box tree.
 * One ray alone spends most of its time waiting: for memory, and for branches that cannot be
 * foreseen. So a few dozen take each step in turn, with no such branch, and their waits overlap.
 * No ray slips between triangles that share an edge, and every instruction set finds the same. */
#pragma once

#include "shared/render/geometry/box_tree.h"
#include "shared/scene/camera.h"

/* The piece of a ray between two distances. It is empty if `far` is below `near`. */
typedef struct {
    bn_ray ray;
    float near, far;
} bn_span;

/* Where a span meets a triangle. */
typedef struct {
    uint32_t span; /* Its index. */
    bn_triangle_id id;
    float distance;
    bn_vec2 weights; /* Of the second and third corner. */
    bn_vec3 cross;   /* Of the edges from the first corner; for an instance, in its prototype. */
} bn_crossing;

/* Hears each crossing, in no set order, and may lower its span's `far`. */
typedef void bn_crossing_visitor(void *context, const bn_crossing *crossing);

void bn_tree_walk(const bn_box_tree *tree, const bn_span *spans, uint32_t count,
                  bn_crossing_visitor *visit, void *context);
