/* rng.h: seeded pseudo-random numbers (SplitMix64). Not for secrets. */
#pragma once

#include <stdint.h>

#include "shared/base/vec.h"

typedef struct {
    uint64_t state;
} bn_rng;

/* A bijection in which every input bit moves about half of the output bits. */
static inline uint64_t bn_mix64(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9u;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebu;
    return x ^ (x >> 31);
}

static inline bn_rng bn_rng_seed(uint64_t seed) { return (bn_rng){bn_mix64(seed)}; }
static inline uint64_t bn_rng_next(bn_rng *rng) {
    return bn_mix64(rng->state += 0x9e3779b97f4a7c15u);
}
/* In [0, bound). */
static inline uint32_t bn_rng_below(bn_rng *rng, uint32_t bound) {
    return (uint32_t)((bn_rng_next(rng) >> 32) * bound >> 32);
}
/* In [0, 1). */
static inline float bn_rng_float(bn_rng *rng) { return (float)(bn_rng_next(rng) >> 40) * 0x1p-24f; }
static inline bn_vec2 bn_rng_vec2(bn_rng *rng) {
    float x = bn_rng_float(rng);
    return (bn_vec2){x, bn_rng_float(rng)};
}
