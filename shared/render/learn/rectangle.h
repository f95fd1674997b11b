/* rectangle.h: a rectangle in space that rays are aimed at, from either side. It is no surface. */
#pragma once

#include "shared/render/math/directions.h"
#include "shared/simd/simd.h"

typedef struct {
    bn_vec3 center;
    bn_frame axes; /* Z is its normal. */
    bn_vec2 half;  /* Of its sides. Above 0. */
} bn_rectangle;

BN_INLINE float bn_rectangle_area(const bn_rectangle *r) { return 4 * r->half.x * r->half.y; }

/* Whether the ray goes through it. */
BN_INLINE bool bn_rectangle_crossed(const bn_rectangle *r, bn_vec3 from, bn_vec3 direction) {
    bn_vec3 to = bn_into_frame(r->axes, bn_sub(r->center, from));
    bn_vec3 way = bn_into_frame(r->axes, direction);
    float slope = fabsf(way.z); /* All is multiplied by this, to save a division. */
    return (to.z * way.z > 0) & (fabsf(fabsf(to.z) * way.x - slope * to.x) <= slope * r->half.x) &
           (fabsf(fabsf(to.z) * way.y - slope * to.y) <= slope * r->half.y);
}

/* Directions are drawn nearly evenly over its solid angle, with no trigonometry: first a column,
 * and then a point of that, each evenly in the sine of the angle at which it is seen. */
typedef struct {
    float first, width; /* Of the range of sines. */
    float squared;      /* The distance to the line along which they run. */
} bn_sine_range;

BN_INLINE bn_sine_range bn_sine_range_of(float middle, float half, float squared) {
    float low = middle - half, high = middle + half;
    float first = low / sqrtf(low * low + squared), last = high / sqrtf(high * high + squared);
    return (bn_sine_range){first, bn_max(last - first, 1e-7f), squared};
}

BN_INLINE float bn_sine_range_sample(bn_sine_range range, float u) {
    float sine = range.first + u * range.width;
    return sine * sqrtf(range.squared / bn_max(1 - sine * sine, 1e-7f));
}

/* `to` is the middle of a rectangle, in its own axes. */
BN_INLINE bn_sine_range bn_rectangle_columns(bn_vec3 to, bn_vec2 half) {
    const float typical_row = 0.5f; /* Columns are weighed at most this far along them. */
    float aside =
        bn_max(fabsf(to.y) - typical_row * half.y, typical_row * bn_min(half.y, fabsf(to.z)));
    return bn_sine_range_of(to.x, half.x, to.z * to.z + aside * aside + 1e-30f);
}

BN_INLINE bn_sine_range bn_rectangle_rows(bn_vec3 to, bn_vec2 half, float column) {
    return bn_sine_range_of(to.y, half.y, to.z * to.z + column * column + 1e-30f);
}

BN_INLINE float bn_rectangle_density_at(bn_vec3 to, bn_sine_range columns, float column,
                                        bn_sine_range rows) {
    float squared = column * column + columns.squared;
    return columns.squared / squared * rows.squared /
           (sqrtf(squared) * fabsf(to.z) * columns.width * rows.width + 1e-30f);
}

/* Returns the offset of a point in the rectangle's axes, and sets its density by solid angle. */
BN_INLINE bn_vec3 bn_rectangle_sample(bn_vec3 to, bn_vec2 half, bn_vec2 u, float *density) {
    bn_sine_range columns = bn_rectangle_columns(to, half);
    float x = bn_clamp(bn_sine_range_sample(columns, u.x), to.x - half.x, to.x + half.x);
    bn_sine_range rows = bn_rectangle_rows(to, half, x);
    *density = bn_rectangle_density_at(to, columns, x, rows);
    return bn_v3(x, bn_clamp(bn_sine_range_sample(rows, u.y), to.y - half.y, to.y + half.y), to.z);
}

/* The density of that; 0 if the direction misses it. */
BN_INLINE float bn_rectangle_density(const bn_rectangle *r, bn_vec3 from, bn_vec3 direction) {
    bn_vec3 to = bn_into_frame(r->axes, bn_sub(r->center, from));
    float x = bn_dot(direction, r->axes.x) * to.z / bn_dot(direction, r->axes.z);
    float density = bn_rectangle_density_at(to, bn_rectangle_columns(to, r->half), x,
                                            bn_rectangle_rows(to, r->half, x));
    return bn_rectangle_crossed(r, from, direction) ? density : 0;
}

/* Roughly, the share of a matte surface's view that it fills. A zero `normal` faces all ways. */
BN_INLINE float bn_rectangle_form_factor(const bn_rectangle *r, bn_vec3 from, bn_vec3 normal) {
    const float near_share = 0.5f; /* Of its sides: distances are to this much of its middle. */
    bn_vec3 to = bn_into_frame(r->axes, bn_sub(r->center, from));
    bn_vec3 up = bn_into_frame(r->axes, normal);
    float across = bn_max(fabsf(to.x) - near_share * r->half.x, 0);
    float along = bn_max(fabsf(to.y) - near_share * r->half.y, 0);
    float squared = across * across + along * along + to.z * to.z;
    /* Its mean height over the surface, where what is under that counts as 0. */
    float middle = bn_dot(to, up), reach = fabsf(up.x) * r->half.x + fabsf(up.y) * r->half.y;
    float top = bn_clamp(middle + reach, 0, 2 * reach);
    float height = bn_max(middle, top * top / (4 * reach + 1e-30f));
    height = bn_dot(normal, normal) > 0 ? height : 0.5f * fabsf(to.z);
    float cosines = bn_min(height * fabsf(to.z) / (squared + 1e-30f), 1),
          area = bn_rectangle_area(r);
    return cosines * area / (BN_PI * squared + area);
}
