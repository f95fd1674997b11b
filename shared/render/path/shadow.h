/* shadow.h: how much of a light's sample gets to the surface that took it. */
#pragma once

#include "shared/render/material/media.h"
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

/* The same for the light of a sun or a point, to a point in the air. */
static inline bn_vec3 bn_transmittance(const bn_world *world, const bn_span *span) {
    return bn_shadow_transmittance(world, &(bn_shadow_ray){*span, BN_IN_AIR, true, true});
}
