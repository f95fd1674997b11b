/* bvh.h: finding triangles along rays, with Embree 3 or 4.
 * Ownership: a hierarchy borrows its arrays and prototypes, which must outlive it.
 * Threads:   once it is built, any number may query it. */
#pragma once

#include "shared/scene/camera.h"
#include "shared/scene/mesh.h"

enum { BN_PACKET = 16 };
#define BN_NO_PART UINT32_MAX

typedef struct bn_bvh bn_bvh;

/* The piece of a ray between two distances. */
typedef struct {
    bn_ray ray;
    float near, far;
} bn_span;

typedef struct {
    uint32_t part; /* The id that it was added with; BN_NO_PART, and nothing else, for a miss. */
    uint32_t triangle;
    float distance;
    bn_vec2 weights; /* Of the second and third corner. */
    bn_vec3 cross;   /* Of the edges from the first corner; for an instance, in its prototype. */
} bn_hit;

/* Decides which hits count. They come in any order, and one may come twice. */
typedef struct {
    bool (*accepts)(void *context, const bn_hit *hit);
    void *context;
} bn_hit_filter;

bn_bvh *bn_bvh_create(uint32_t build_threads, bn_error *err);
/* An empty hierarchy that shares the builder of `sibling`, as a prototype must. */
bn_bvh *bn_bvh_create_beside(const bn_bvh *sibling);
void bn_bvh_add_mesh(bn_bvh *bvh, uint32_t part, const bn_mesh *mesh);
/* `transform` is three rows of four. */
void bn_bvh_add_instance(bn_bvh *bvh, uint32_t part, const bn_bvh *prototype,
                         const float transform[12]);
/* The result does not depend on the number of threads. `compact` trades speed for memory. */
bool bn_bvh_build(bn_bvh *bvh, bool compact, bn_error *err);
void bn_bvh_destroy(bn_bvh *bvh); /* Accepts NULL. */

/* In these two, `filter` may be NULL. */
bn_hit bn_bvh_nearest(const bn_bvh *bvh, const bn_span *span, const bn_hit_filter *filter);
bool bn_bvh_blocked(const bn_bvh *bvh, const bn_span *span, const bn_hit_filter *filter);
/* For rays that run close together. */
void bn_bvh_nearest_packet(const bn_bvh *bvh, const bn_span spans[BN_PACKET],
                           bn_hit hits[BN_PACKET]);
