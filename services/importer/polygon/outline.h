/* outline.h: a flat polygon as a ring of corners, with its inside on the left. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct bn_outline_corner {
    double x, y;
    struct bn_outline_corner *before, *after; /* NULL once it has left the ring. */
    uint32_t index;                           /* The caller's. */
    uint32_t ticket;                          /* Its latest place in the queue of ears to try. */
} bn_outline_corner;

/* Twice the triangle's area: positive if a, b, c turn left. */
static inline double bn_turn(const bn_outline_corner *a, const bn_outline_corner *b,
                             const bn_outline_corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static inline bool bn_same_place(const bn_outline_corner *a, const bn_outline_corner *b) {
    return a->x == b->x && a->y == b->y;
}

/* Inside or on the edge of a triangle that turns left. */
static inline bool bn_triangle_holds(const bn_outline_corner *const triangle[3],
                                     const bn_outline_corner *p) {
    return bn_turn(triangle[0], triangle[1], p) >= 0 && bn_turn(triangle[1], triangle[2], p) >= 0 &&
           bn_turn(triangle[2], triangle[0], p) >= 0;
}

/* Joins each hole, which runs clockwise and is given by any of its corners, to the outline by a
 * slit. A slit takes two more corners, from `spare`. A hole outside the outline is left out. */
void bn_outline_join_holes(bn_outline_corner *outline, bn_outline_corner **holes, size_t count,
                           bn_outline_corner *spare);

/* Cuts the ring up by clipping its ears, and returns how many triangles' indices it wrote: at most
 * its corners less two. A ring that crosses itself gives some cover, not a right one. */
size_t bn_outline_clip_ears(bn_outline_corner *ring, uint32_t (*triangles)[3]);
