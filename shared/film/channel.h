/* channel.h: the quantities that a sample adds to its pixel.
 * A sample has two halves, direct and indirect, which may be traced together or on different
 * machines, and are counted apart. Its light is emission + direct + diffuse + glossy. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum { BN_HALF_DIRECT, BN_HALF_INDIRECT, BN_HALF_COUNT } bn_half;

/* A set of halves. */
enum {
    BN_DIRECT_HALF = 1 << BN_HALF_DIRECT,
    BN_INDIRECT_HALF = 1 << BN_HALF_INDIRECT,
    BN_BOTH_HALVES = BN_DIRECT_HALF | BN_INDIRECT_HALF,
};

/* Each channel is the index of its first plane; colours and vectors have three. */
typedef enum {
    /* The direct half: first what the camera sees... */
    BN_ALBEDO = 0, /* Of the first surface's diffuse lobes. */
    /* Of its other lobes. Under a sharp mirror or glass, times the albedo of what is seen there. */
    BN_GLOSSY_ALBEDO = 3,
    BN_NORMAL = 6,   /* The shading normal, towards the camera; zero where no surface is seen. */
    BN_COVERAGE = 9, /* The share of the sample that surfaces stop. */
    BN_UNLIT = 10,   /* The share that shows an unlit surface, whose colour is in the emission. */
    /* ...and then light. From here on, each light group has planes of its own. */
    BN_EMISSION = 11,       /* Emitters and the environment, seen without scattering. */
    BN_DIRECT = 14,         /* Scattered once. */
    BN_DIRECT_SQUARED = 17, /* The square of its luminance. */

    /* The indirect half. */
    BN_DIFFUSE = 18, /* Scattered more than once, leaving the first surface by a diffuse lobe. */
    BN_GLOSSY = 21,  /* The same, by any other lobe. */
    BN_DIFFUSE_SQUARED = 24,
    BN_GLOSSY_SQUARED = 25,
    BN_PLANE_COUNT = 26,
} bn_channel;

enum { BN_GROUP_PLANES = BN_PLANE_COUNT - BN_EMISSION, BN_MAX_GROUPS = 8 };

/* The planes from `first` up to `end`. */
typedef struct {
    uint32_t first, end;
} bn_planes;

/* `halves` must not be empty. */
static inline bn_planes bn_planes_of(uint32_t halves) {
    return (bn_planes){.first = halves & BN_DIRECT_HALF ? 0 : BN_DIFFUSE,
                       .end = halves & BN_INDIRECT_HALF ? BN_PLANE_COUNT : BN_DIFFUSE};
}

/* What the camera sees is kept once, with the first light group. */
static inline bn_planes bn_planes_of_group(uint32_t halves, uint32_t group) {
    bn_planes planes = bn_planes_of(halves);
    if (group > 0 && planes.first < BN_EMISSION) planes.first = BN_EMISSION;
    return planes;
}

static inline bn_half bn_half_of(uint32_t plane) {
    return plane < BN_DIFFUSE ? BN_HALF_DIRECT : BN_HALF_INDIRECT;
}
