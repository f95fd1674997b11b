/* vec.h: three floats, as a point, a direction or a linear Rec.709 colour. */
#pragma once

#include <math.h>

#define BN_PI 3.14159265358979323846f

typedef struct {
    float x, y;
} bn_vec2;

typedef struct {
    float x, y, z;
} bn_vec3;

/* Unlike fminf and fmaxf these are one instruction; given a NaN they return `b`. */
static inline float bn_min(float a, float b) { return a < b ? a : b; }
static inline float bn_max(float a, float b) { return a > b ? a : b; }
static inline float bn_clamp(float x, float low, float high) {
    return bn_min(bn_max(x, low), high);
}
static inline float bn_square(float x) { return x * x; }
static inline float bn_lerp(float a, float b, float t) { return a + (b - a) * t; }
static inline float bn_radians(float degrees) { return degrees * (BN_PI / 180); }

static inline bn_vec3 bn_v3(float x, float y, float z) { return (bn_vec3){x, y, z}; }
static inline bn_vec3 bn_splat(float s) { return bn_v3(s, s, s); }
static inline bn_vec3 bn_add(bn_vec3 a, bn_vec3 b) {
    return bn_v3(a.x + b.x, a.y + b.y, a.z + b.z);
}
static inline bn_vec3 bn_sub(bn_vec3 a, bn_vec3 b) {
    return bn_v3(a.x - b.x, a.y - b.y, a.z - b.z);
}
static inline bn_vec3 bn_mul(bn_vec3 a, bn_vec3 b) {
    return bn_v3(a.x * b.x, a.y * b.y, a.z * b.z);
}
static inline bn_vec3 bn_scale(bn_vec3 a, float s) { return bn_v3(a.x * s, a.y * s, a.z * s); }
static inline bn_vec3 bn_negate(bn_vec3 a) { return bn_v3(-a.x, -a.y, -a.z); }
/* a + b s */
static inline bn_vec3 bn_add_scaled(bn_vec3 a, bn_vec3 b, float s) {
    return bn_add(a, bn_scale(b, s));
}
static inline bn_vec3 bn_mix(bn_vec3 a, bn_vec3 b, float t) {
    return bn_add_scaled(a, bn_sub(b, a), t);
}
static inline float bn_dot(bn_vec3 a, bn_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline bn_vec3 bn_cross(bn_vec3 a, bn_vec3 b) {
    return bn_v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline float bn_length(bn_vec3 a) { return sqrtf(bn_dot(a, a)); }
/* `a` must not be zero. */
static inline bn_vec3 bn_normalize(bn_vec3 a) { return bn_scale(a, 1 / bn_length(a)); }
static inline float bn_max_component(bn_vec3 a) { return bn_max(a.x, bn_max(a.y, a.z)); }
static inline float bn_luminance(bn_vec3 rgb) {
    return bn_dot(rgb, bn_v3(0.2126f, 0.7152f, 0.0722f));
}
