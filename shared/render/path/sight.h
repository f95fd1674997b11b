/* sight.h: what lies along a ray, by the rules of which surfaces it may pass.
 * Any ray passes straight through alpha and smooth thin glass, and loses what they take.
 * Unscattered camera rays also pass through the backs of single-sided surfaces, and all above the
 * section. */
#pragma once

#include "shared/render/prepared_parts.h"

/* A ray, and the surface that it has come to. */
typedef struct {
    bn_span span;
    bool from_camera;
    float width, spread; /* Of the ray's cone, for textures: at its origin, and more a metre. */
    uint32_t passed;     /* Surfaces so far. */

    bn_hit hit; /* The rest is valid unless this is a miss. */
    const bn_material *material;
    bn_surface surface;
    bn_bsdf bsdf;
} bn_sight;

static inline bool bn_sight_found(const bn_sight *sight) { return sight->hit.part != BN_NO_PART; }

/* The part of a camera ray below the section. It is empty if near is beyond far. */
bn_span bn_camera_span(const bn_camera *camera, bn_vec2 pixel);

/* In these two, `nearest` is what the span hits with no regard to the rules. */
void bn_sight_from_camera(bn_sight *sight, const bn_prepared_scene *prepared,
                          const bn_camera *camera, const bn_span *span, const bn_hit *nearest);
void bn_sight_from_surface(bn_sight *sight, const bn_prepared_scene *prepared, const bn_ray *ray,
                           const bn_hit *nearest, float width, float spread);
/* Moves on to the next surface. */
void bn_sight_pass(bn_sight *sight, const bn_prepared_scene *prepared);
/* Moves on, if need be, to the first surface that stops most of the light. */
void bn_sight_pass_clear(bn_sight *sight, const bn_prepared_scene *prepared);

/* Whether the surface is mostly a sharp mirror or solid glass. */
bool bn_sight_is_mirror(const bn_sight *sight);
/* Follows any of those to what they show, and returns the length of that way. */
float bn_sight_look_beyond(bn_sight *sight, const bn_prepared_scene *prepared);

/* The share of light that gets along a shadow ray. */
bn_vec3 bn_transmittance(const bn_prepared_scene *prepared, const bn_span *span);
