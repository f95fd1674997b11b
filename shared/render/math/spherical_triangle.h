/* spherical_triangle.h: directions spread evenly over the solid angle of a triangle. */
#pragma once

#include "shared/render/math/directions.h"

typedef struct {
    bn_vec3 a, b, c; /* Unit vectors towards its corners. */
    float volume;    /* Their triple product, without its sign. */
    float solid_angle;
} bn_spherical_triangle;

/* From the offsets of its corners, by Van Oosterom and Strackee's formula. */
static inline bn_spherical_triangle bn_spherical_triangle_of(bn_vec3 a, bn_vec3 b, bn_vec3 c) {
    bn_spherical_triangle t = {bn_normalize(a), bn_normalize(b), bn_normalize(c)};
    t.volume = fabsf(bn_dot(t.a, bn_cross(t.b, t.c)));
    t.solid_angle = 2 * bn_angle_of(t.volume, 1 + bn_dot(t.a, t.b) + bn_dot(bn_add(t.a, t.b), t.c));
    return t;
}

/* The first number cuts off that share of the solid angle, with an arc from `b` to the far side.
 * The second chooses a point of the arc. */
static inline bn_vec3 bn_spherical_triangle_sample(const bn_spherical_triangle *t, bn_vec2 u) {
    bn_vec2 half = bn_circle_point(u.x * t->solid_angle / (4 * BN_PI));
    bn_vec3 mirror = bn_add_scaled(
        bn_scale(t->a, t->volume * half.x - bn_dot(bn_add(t->a, t->b), t->c) * half.y), t->c,
        (1 + bn_dot(t->a, t->b)) * half.y);
    bn_vec3 end = bn_reflect(t->a, bn_normalize_or(mirror, t->a));
    float whole = bn_dot(t->b, end), cosine = bn_lerp(1, whole, u.y);
    float along = sqrtf(bn_max(1 - cosine * cosine, 0) / bn_max(1 - whole * whole, 1e-12f));
    return bn_normalize_or(bn_add_scaled(bn_scale(t->b, cosine - along * whole), end, along), t->b);
}
