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
    BN_EMISSION = 0,       /* Emitters and the environment, seen without scattering. */
    BN_DIRECT = 3,         /* Scattered once. */
    BN_DIRECT_SQUARED = 6, /* The square of its luminance. */
    BN_ALBEDO = 7,         /* Of the first surface's diffuse lobes. */
    /* Of its other lobes. Under a sharp mirror or glass, times the albedo of what is seen there. */
    BN_GLOSSY_ALBEDO = 10,
    BN_NORMAL = 13, /* The shading normal, towards the camera; zero where no surface is seen. */

    BN_DIFFUSE = 16, /* Scattered more than once, leaving the first surface by a diffuse lobe. */
    BN_GLOSSY = 19,  /* The same, by any other lobe. */
    BN_DIFFUSE_SQUARED = 22,
    BN_GLOSSY_SQUARED = 23,
    BN_PLANE_COUNT = 24,
} bn_channel;

/* The planes from `first` up to `end`. */
typedef struct {
    uint32_t first, end;
} bn_planes;

/* `halves` must not be empty. */
static inline bn_planes bn_planes_of(uint32_t halves) {
    return (bn_planes){.first = halves & BN_DIRECT_HALF ? 0 : BN_DIFFUSE,
                       .end = halves & BN_INDIRECT_HALF ? BN_PLANE_COUNT : BN_DIFFUSE};
}

static inline bn_half bn_half_of(uint32_t plane) {
    return plane < BN_DIFFUSE ? BN_HALF_DIRECT : BN_HALF_INDIRECT;
}
