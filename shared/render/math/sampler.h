/* sampler.h: low-discrepancy numbers, as a function of pixel, sample number and seed.
 * Each pair of dimensions is an Owen-scrambled Sobol sequence in an order of its own, so a pixel's
 * first 2^k samples are stratified for every k. Each pixel shifts the digits of that sequence by a
 * point of a second one, which runs along a Z curve over the picture: neighbours then differ as
 * much as they can, and at a few samples their error is blue noise, which the gather removes. */
#pragma once

#include "shared/base/rng.h"

static inline uint32_t bn_reverse_bits(uint32_t x) {
    x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
    return __builtin_bswap32(x);
}

static inline uint32_t bn_spread_bits(uint32_t x) {
    x = (x | x << 8) & 0x00ff00ffu;
    x = (x | x << 4) & 0x0f0f0f0fu;
    x = (x | x << 2) & 0x33333333u;
    return (x | x << 1) & 0x55555555u;
}

/* Places in the two sequences, with their bits reversed. */
static inline uint32_t bn_sampler_pixel(uint32_t x, uint32_t y) {
    return bn_reverse_bits(bn_spread_bits(x) | bn_spread_bits(y) << 1);
}
static inline uint32_t bn_sampler_sample(uint32_t number) { return bn_reverse_bits(number); }

/* What makes one sequence differ from the others. */
typedef struct {
    uint32_t order, x, y;
} bn_scramble;

typedef struct {
    bn_scramble samples, pixels;
} bn_dimensions;

/* The pair of dimensions numbered `pair`. */
static inline bn_dimensions bn_sampler_dimensions(uint32_t seed, uint32_t pair) {
    bn_rng rng = bn_rng_seed((uint64_t)seed << 32 | pair);
    uint64_t a = bn_rng_next(&rng), b = bn_rng_next(&rng), c = bn_rng_next(&rng);
    return (bn_dimensions){{(uint32_t)a, (uint32_t)b, (uint32_t)c},
                           {(uint32_t)(a >> 32), (uint32_t)(b >> 32), (uint32_t)(c >> 32)}};
}

/* Flips each bit by a hash of the bits below it: Owen's scrambling, on reversed digits. */
static inline uint32_t bn_owen_scramble(uint32_t x, uint32_t seed) {
    x ^= x * 0x3d20adeau;
    x = (x + seed) * (seed >> 16 | 1);
    x ^= x * 0x05526c56u;
    return x ^ x * 0x53a22864u;
}

/* Multiplies by Pascal's triangle modulo 2, the matrix of Sobol's second dimension. */
static inline uint32_t bn_sobol_second(uint32_t x) {
    x ^= x >> 16;
    x ^= x >> 8 & 0x00ff00ffu;
    x ^= x >> 4 & 0x0f0f0f0fu;
    x ^= x >> 2 & 0x33333333u;
    return x ^ (x >> 1 & 0x55555555u);
}

static inline float bn_fraction_of_reversed(uint32_t digits) {
    return (float)(int32_t)(bn_reverse_bits(digits) >> 8) * 0x1p-24f;
}

/* Two numbers in [0, 1). */
static inline bn_vec2 bn_sampler_point(bn_dimensions d, uint32_t pixel, uint32_t sample) {
    uint32_t s = bn_reverse_bits(bn_owen_scramble(sample, d.samples.order));
    uint32_t p = bn_reverse_bits(bn_owen_scramble(pixel, d.pixels.order));
    uint32_t x = bn_owen_scramble(s, d.samples.x) ^ bn_owen_scramble(p, d.pixels.x);
    uint32_t y = bn_owen_scramble(bn_sobol_second(s), d.samples.y) ^
                 bn_owen_scramble(bn_sobol_second(p), d.pixels.y);
    return (bn_vec2){bn_fraction_of_reversed(x), bn_fraction_of_reversed(y)};
}
