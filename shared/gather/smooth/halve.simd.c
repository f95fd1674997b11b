/* A level, from the one below. */
#include "shared/gather/smooth/pyramid.h"
#include "shared/simd/lanes.h"

/* A plane of the four pixels below each of a vector of coarser ones. */
typedef struct {
    floats of[4];
} quad;

typedef struct {
    bn_plane_row upper, lower;
    size_t x;
} quad_source;

BN_INLINE quad quad_of(quad_source from, size_t plane) {
    const float *upper = from.upper.data + plane * from.upper.stride + 2 * from.x;
    const float *lower = from.lower.data + plane * from.lower.stride + 2 * from.x;
    return (quad){{load_evens(upper), load_odds(upper), load_evens(lower), load_odds(lower)}};
}

BN_INLINE void put_stored(bn_plane_row row, size_t plane, size_t x, floats value) {
    store(row.data + plane * row.stride + x, value);
}

BN_INLINE floats total(quad q) { return (q.of[0] + q.of[1]) + (q.of[2] + q.of[3]); }

BN_INLINE quad product(quad a, quad b) {
    UNROLLED for (size_t i = 0; i < 4; i++) a.of[i] *= b.of[i];
    return a;
}

BN_INLINE quad normalised(quad weights) {
    floats share = per(total(weights));
    return product(weights, (quad){{share, share, share, share}});
}

/* Equal shares among those that are above 0. */
BN_INLINE quad among(quad q) {
    UNROLLED for (size_t i = 0; i < 4; i++) q.of[i] = where(q.of[i] > 0, all(1));
    return normalised(q);
}

BN_INLINE void average(quad_source from, size_t first, size_t planes, quad shares,
                       bn_plane_row out) {
    for (size_t plane = first; plane < first + planes; plane++)
        put_stored(out, plane, from.x, total(product(quad_of(from, plane), shares)));
}

BN_VECTOR_KERNEL(void, bn_pyramid_halve,
                 (bn_plane_row upper, bn_plane_row lower, size_t count, bn_plane_row out),
                 (upper, lower, count, out), BN_MAX_LANES) {
    for (quad_source from = {upper, lower, 0}; from.x < count; from.x += LANES) {
        quad widths = quad_of(from, BN_LEVEL_PIXEL_WIDTH), on_surfaces = among(widths);
        quad inside = among(quad_of(from, BN_LEVEL_COUNTS + BN_HALF_DIRECT));
        average(from, BN_SURFACE_POSITION, 3, on_surfaces, out);
        average(from, BN_SURFACE_NORMAL, BN_SURFACE_PLANES - BN_SURFACE_NORMAL, inside, out);
        put_stored(out, BN_LEVEL_PIXEL_WIDTH, from.x, 2 * total(product(widths, on_surfaces)));
        average(from, BN_LEVEL_ROUGHNESS, BN_LEVEL_COUNTS - BN_LEVEL_ROUGHNESS, inside, out);
        for (size_t plane = BN_LEVEL_COUNTS; plane < BN_LEVEL_SAMPLES; plane++)
            put_stored(out, plane, from.x, total(quad_of(from, plane)));
        for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) {
            size_t first = bn_level_samples(kind);
            quad masses = quad_of(from, first + BN_SAMPLES_MASS), shares = normalised(masses);
            average(from, first + BN_SAMPLES_COLOR, 3, shares, out);
            average(from, first + BN_SAMPLES_VARIANCE, 1, product(shares, shares), out);
            put_stored(out, first + BN_SAMPLES_MASS, from.x, total(masses));
            average(from, first + BN_SAMPLES_ALBEDO, 1, inside, out);
        }
    }
}
