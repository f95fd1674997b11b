/* shadow.h: how much of a light's sample gets to the surface that took it. */
#pragma once

#include "shared/render/material/media.h"
#include "shared/render/math/vectors.h"
#include "shared/render/path/world.h"

typedef struct {
    bn_span span;
    bn_media media; /* In: at its start. Out: at its end, unless it is blocked. */
    /* It passes clear glass as a diffused ray does: see cursor.h. */
    bool diffused;
    /* No scattered ray can find its light, so what is reflected to and fro between parallel faces
     * on the way is added here. */
    bool adds_reflections;
} bn_shadow_ray;

/* The share of light that gets along the ray. */
bn_vec3 bn_shadow_transmittance(const bn_world *world, bn_shadow_ray *ray);

/* The see-through surfaces along a ray. One that has more than fit is cast again, alone. */
typedef struct {
    uint32_t count;
    bn_hit hits[4];
} bn_shadow_layers;

/* Rays that are cast together. The caller fills the first two. */
typedef struct {
    uint32_t count;
    bn_shadow_ray rays[BN_BATCH_LANES];
    bn_vec3 shares[BN_BATCH_LANES];
    bn_span spans[BN_BATCH_LANES];
    bool blocked[BN_BATCH_LANES];
    bn_shadow_layers layers[BN_BATCH_LANES];
} bn_shadow_queue;

/* Sets each ray's share, as bn_shadow_transmittance would. */
void bn_shadow_queue_cast(bn_shadow_queue *queue, const bn_world *world);

/* The same for the light of a sun or a point, to a point in the air. */
static inline bn_vec3 bn_transmittance(const bn_world *world, const bn_span *span) {
    return bn_shadow_transmittance(world, &(bn_shadow_ray){*span, BN_IN_AIR, true, true});
}
