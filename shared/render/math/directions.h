/* directions.h: frames, angles and random directions, all without branches or calls into libm. */
#pragma once

#include <stdbool.h>

#include "shared/base/vec.h"

#define BN_BELOW_ONE 0x1.fffffep-1f

static inline float bn_mean(bn_vec3 a) { return (a.x + a.y + a.z) * (1.0f / 3); }
static inline bool bn_is_black(bn_vec3 rgb) { return !(bn_max_component(rgb) > 0); }
static inline bn_vec3 bn_abs(bn_vec3 a) { return bn_v3(fabsf(a.x), fabsf(a.y), fabsf(a.z)); }
static inline bn_vec3 bn_lowest(bn_vec3 a, bn_vec3 b) {
    return bn_v3(bn_min(a.x, b.x), bn_min(a.y, b.y), bn_min(a.z, b.z));
}
static inline bn_vec3 bn_highest(bn_vec3 a, bn_vec3 b) {
    return bn_v3(bn_max(a.x, b.x), bn_max(a.y, b.y), bn_max(a.z, b.z));
}
static inline bn_vec3 bn_select(bool first, bn_vec3 a, bn_vec3 b) {
    return bn_v3(first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z);
}
/* a / b, for colours that are not negative. Where b is 0, a must be too, and the result is. */
static inline bn_vec3 bn_ratio(bn_vec3 a, bn_vec3 b) {
    b = bn_highest(b, bn_splat(1e-30f));
    return bn_v3(a.x / b.x, a.y / b.y, a.z / b.z);
}
static inline bn_vec3 bn_normalize_or(bn_vec3 a, bn_vec3 fallback) {
    float squared = bn_dot(a, a);
    return bn_select(squared > 1e-36f, bn_scale(a, 1 / sqrtf(squared)), fallback);
}

/* The sine of an angle from its cosine; also the reverse. */
static inline float bn_sine_from_cosine(float cosine) {
    return sqrtf(bn_max(1 - cosine * cosine, 0));
}

/* The cosine and sine of `turns`, from 0 to 1: Taylor series of half the angle, then doubled. */
static inline bn_vec2 bn_circle_point(float turns) {
    float a = BN_PI * (turns - 0.5f), q = a * a;
    float sine = 1 - q * (1.0f / 110), cosine = 1 - q * (1.0f / 90);
    sine = 1 - q * (1.0f / 42) * (1 - q * (1.0f / 72) * sine);
    sine = a * (1 - q * (1.0f / 6) * (1 - q * (1.0f / 20) * sine));
    cosine = 1 - q * (1.0f / 30) * (1 - q * (1.0f / 56) * cosine);
    cosine = 1 - q * 0.5f * (1 - q * (1.0f / 12) * cosine);
    return (bn_vec2){sine * sine - cosine * cosine, -2 * sine * cosine};
}

/* atan2, to within rounding, by Abramowitz and Stegun's polynomial 4.4.49. */
static inline float bn_angle_of(float y, float x) {
    float wide = fabsf(x), tall = fabsf(y);
    float t = bn_min(wide, tall) / bn_max(bn_max(wide, tall), 1e-30f), q = t * t;
    float high = -0.07528964f + q * (0.042909614f + q * (-0.016165737f + q * 0.0028662257f));
    float low = -0.33333145f + q * (0.19993551f + q * (-0.14208899f + q * 0.10656264f));
    float angle = t * (1 + q * (low + bn_square(q * q) * high));
    angle = tall > wide ? BN_PI / 2 - angle : angle;
    return copysignf(x < 0 ? BN_PI - angle : angle, y);
}

/* Orthonormal axes. */
typedef struct {
    bn_vec3 x, y, z;
} bn_frame;

static inline bn_frame bn_frame_around(bn_vec3 z) {
    float sign = copysignf(1, z.z), a = -1 / (sign + z.z), b = z.x * z.y * a;
    return (bn_frame){bn_v3(1 + sign * z.x * z.x * a, sign * b, -sign * z.x),
                      bn_v3(b, sign + z.y * z.y * a, -z.y), z};
}

static inline bn_vec3 bn_into_frame(bn_frame frame, bn_vec3 v) {
    return bn_v3(bn_dot(v, frame.x), bn_dot(v, frame.y), bn_dot(v, frame.z));
}

static inline bn_vec3 bn_out_of_frame(bn_frame frame, bn_vec3 v) {
    return bn_add_scaled(bn_add_scaled(bn_scale(frame.x, v.x), frame.y, v.y), frame.z, v.z);
}

/* `from` and the result both point away from the mirror. */
static inline bn_vec3 bn_reflect(bn_vec3 from, bn_vec3 normal) {
    return bn_sub(bn_scale(normal, 2 * bn_dot(from, normal)), from);
}

static inline bn_vec3 bn_flip_z(bn_vec3 v) { return bn_v3(v.x, v.y, -v.z); }

/* The unit vector of height `z`, so many turns around +Z. */
static inline bn_vec3 bn_direction_at(float z, float turns) {
    bn_vec2 around = bn_circle_point(turns);
    float radius = bn_sine_from_cosine(z);
    return bn_v3(radius * around.x, radius * around.y, z);
}

/* Around +Z, with the density z / pi. */
static inline bn_vec3 bn_sample_cosine(bn_vec2 u) { return bn_direction_at(sqrtf(1 - u.x), u.y); }

/* Once `u` has fallen in the interval from `start`, what is left of it is uniform again. */
static inline float bn_reuse_number(float u, float start, float width) {
    return bn_clamp((u - start) / width, 0, BN_BELOW_ONE);
}

/* The power heuristic: the weight of a sample drawn with density `own`, which is above 0. */
static inline float bn_mis_weight(float own, float other) {
    return 1 / (1 + bn_square(other / own));
}

/* A point under three rows of four. */
static inline bn_vec3 bn_transformed(const double m[12], bn_vec3 p) {
    return bn_v3((float)(m[0] * p.x + m[1] * p.y + m[2] * p.z + m[3]),
                 (float)(m[4] * p.x + m[5] * p.y + m[6] * p.z + m[7]),
                 (float)(m[8] * p.x + m[9] * p.y + m[10] * p.z + m[11]));
}
