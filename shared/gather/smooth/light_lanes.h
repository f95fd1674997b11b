/* light_lanes.h: between light as the camera sees it, and as the pyramid holds it. */
#pragma once

#include "shared/gather/smooth/pyramid.h"
#include "shared/simd/lanes.h"

#define ALBEDO_FLOOR 0.004f /* Keeps the division tame on black. */
#define TINY 1e-30f

BN_INLINE floats get(bn_row row, size_t plane, size_t x) {
    return load(bn_row_at(row, plane, 0) + x);
}
BN_INLINE triples get3(bn_row row, size_t plane, size_t x) {
    return load_strided(bn_row_at(row, plane, 0) + x, BN_TILE_STRIDE);
}
BN_INLINE void put(bn_row row, size_t plane, size_t x, floats value) {
    store(bn_row_at(row, plane, 0) + x, value);
}
BN_INLINE void put3(bn_row row, size_t plane, size_t x, triples value) {
    store_strided(bn_row_at(row, plane, 0) + x, BN_TILE_STRIDE, value);
}

BN_INLINE triples with_luminance(triples c) { return (triples){c.x, luminance(c), c.z}; }
BN_INLINE triples with_green(triples c) {
    floats green = (c.y - luminance((triples){c.x, all(0), c.z})) * (1 / LUMINANCE_OF_GREEN);
    return (triples){c.x, green, c.z};
}

BN_INLINE triples albedo_for(bn_light_kind kind, triples diffuse, triples glossy) {
    return kind == BN_LIGHT_DIFFUSE  ? diffuse
           : kind == BN_LIGHT_GLOSSY ? glossy
                                     : plus(diffuse, glossy);
}

BN_INLINE triples floored(triples albedo) { return clamped(albedo, ALBEDO_FLOOR, 1e6f); }

/* What a kind of light at level 0 is multiplied by, once it has been gathered. */
BN_INLINE triples shown_albedo(bn_row level, bn_light_kind kind, size_t x) {
    triples albedo = floored(albedo_for(kind, get3(level, BN_LEVEL_DIFFUSE_ALBEDO, x),
                                        get3(level, BN_LEVEL_GLOSSY_ALBEDO, x)));
    return scaled(albedo,
                  where(get(level, bn_level_samples(kind) + BN_SAMPLES_ALBEDO, x) > 0, all(1)));
}
