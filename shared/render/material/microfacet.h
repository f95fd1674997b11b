/* microfacet.h: the GGX distribution of facet normals, and sheen's.
 * Directions are in the frame of the shading normal, +Z, and point away from the surface: `out` to
 * the viewer, always above it, and `in` to the light. `alpha` is the square of the roughness. */
#pragma once

#include "shared/render/math/directions.h"

/* Below this roughness a lobe is sharp: one direction, which only its own sampling finds. */
#define BN_SHARP_ROUGHNESS 0.03f

/* 0 for a sharp lobe. */
static inline float bn_ggx_alpha(float roughness) {
    return roughness < BN_SHARP_ROUGHNESS ? 0 : roughness * roughness;
}

static inline float bn_ggx_density(bn_vec3 facet, float alpha) {
    float spread = facet.x * facet.x + facet.y * facet.y + bn_square(alpha * facet.z);
    return bn_square(alpha / bn_max(spread, 1e-18f)) * (1 / BN_PI);
}

/* Smith's masking is 2 z / (z + this). */
static inline float bn_ggx_stretch(float z, float alpha) {
    return sqrtf(bn_lerp(z * z, 1, alpha * alpha));
}

/* A facet in proportion to its visible area: a point on a spherical cap, in stretched space. */
static inline bn_vec3 bn_ggx_sample(bn_vec3 out, float alpha, bn_vec2 u) {
    bn_vec3 view = bn_normalize(bn_v3(alpha * out.x, alpha * out.y, out.z));
    bn_vec3 half = bn_add(view, bn_direction_at((1 - u.x) * (1 + view.z) - view.z, u.y));
    return bn_normalize(bn_v3(alpha * half.x, alpha * half.y, bn_max(half.z, 1e-7f)));
}

/* The density of the direction that a sampled facet reflects `out` into. */
static inline float bn_ggx_reflection_pdf(bn_vec3 out, bn_vec3 facet, float alpha) {
    return bn_ggx_density(facet, alpha) / (2 * (out.z + bn_ggx_stretch(out.z, alpha)));
}

/* How much of the light that visible facets reflect towards `in` no other facet stops. */
static inline float bn_ggx_escape(bn_vec3 out, bn_vec3 in, float alpha) {
    float stretch = bn_ggx_stretch(out.z, alpha), z = bn_max(in.z, 0);
    return z * (out.z + stretch) / (z * stretch + out.z * bn_ggx_stretch(z, alpha));
}

static inline bn_vec3 bn_halfway(bn_vec3 a, bn_vec3 b) {
    return bn_normalize_or(bn_add(a, b), bn_v3(0, 0, 1));
}

/* Schlick's weight of the grazing reflectance. */
static inline float bn_grazing_weight(float cosine) {
    float rest = bn_max(1 - cosine, 0);
    return bn_square(bn_square(rest)) * rest;
}

/* The "Charlie" sheen lobe with Neubelt's visibility, times the cosine of `in`. */
static inline float bn_sheen_lobe(bn_vec3 out, bn_vec3 in, float roughness) {
    float power = 1 / bn_square(bn_max(roughness, 0.25f));
    float density =
        (2 + power) * powf(bn_sine_from_cosine(bn_halfway(out, in).z), power) / (2 * BN_PI);
    return density * in.z / (4 * (in.z + out.z - in.z * out.z));
}
