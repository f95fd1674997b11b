/* surface.h: a point on a triangle, and its mesh's attributes there. */
#pragma once

#include "shared/render/geometry/geometry.h"
#include "shared/simd/simd.h"

/* Enough to look up attributes and textures. */
typedef struct {
    const bn_part *part;
    const uint32_t *corners; /* Three indices into the mesh's vertices. */
    bn_vec2 weights;         /* Of the second and third. */
    float coverage; /* The area that a texture lookup stands for, over twice the triangle's. */
} bn_mesh_point;

/* A mesh point as a ray finds it. Both normals are unit vectors on the ray's side. */
typedef struct {
    bn_mesh_point point;
    bn_vec3 position;
    bn_vec3 facing; /* The triangle's own normal. */
    bn_vec3 normal; /* Interpolated. */
    float area;
    float margin; /* See bn_part_margin. */
    bool back;    /* The ray meets the triangle's back. */
} bn_surface;

/* The beam that a ray stands for, which decides how blurred it reads textures. */
typedef struct {
    float width;  /* At the ray's origin. */
    float spread; /* What it gains in a metre. */
} bn_cone;

static inline bn_cone bn_cone_at(bn_cone cone, float distance) {
    return (bn_cone){cone.width + cone.spread * distance, cone.spread};
}

typedef struct {
    bn_vec3 rgb;
    float alpha;
} bn_rgba;

static inline bn_mesh_point bn_mesh_point_on(const bn_part *part, uint32_t triangle,
                                             bn_vec2 weights) {
    return (bn_mesh_point){part, part->mesh->indices + 3 * (size_t)triangle, weights, 0};
}

static inline bn_vec3 bn_mesh_point_blend(const bn_mesh_point *point, bn_vec3 a, bn_vec3 b,
                                          bn_vec3 c) {
    return bn_add_scaled(bn_mix(a, b, point->weights.x), bn_sub(c, a), point->weights.y);
}

/* The vertex colour; the mesh must have them. */
bn_rgba bn_mesh_point_color(const bn_mesh_point *point);

/* `width` is that of the ray's cone where it hits, in metres. */
void bn_surface_at(bn_surface *out, const bn_geometry *geometry, const bn_ray *ray,
                   const bn_hit *hit, float width);
/* Applies a normal map's vector. The tangents follow the corners' `uvs`; with NULL, the mesh has
 * its own. `in_mesh_space` bends it before the part's transform, which then stretches the bumps. */
bn_vec3 bn_surface_bend_normal(const bn_surface *surface, bn_vec3 bend, const bn_vec2 *uvs,
                               bool in_mesh_space);

/* Where rays start on the side of the surface that `direction` leaves by. */
static inline bn_vec3 bn_surface_exit(const bn_surface *surface, bn_vec3 direction) {
    float step = copysignf(surface->margin, bn_dot(surface->facing, direction));
    return bn_add_scaled(surface->position, surface->facing, step);
}

/* Hits that lie within this distance along the ray are at the same place. */
static inline float bn_surface_slack(const bn_surface *surface, bn_vec3 direction) {
    const float least_cosine = 0.02f;
    return surface->margin / bn_max(fabsf(bn_dot(surface->facing, direction)), least_cosine);
}

/* Asks the processor for what bn_surface_at and the materials will read. Hits may be misses. */
void bn_surfaces_prefetch(const bn_geometry *geometry, const bn_hit *hits, uint32_t count);
