/* cursor.h: stepping along a ray from surface to surface, by the rules of which it may pass.
 * Any ray passes straight through alpha and smooth thin glass, and loses what they take.
 * Unscattered camera rays also pass through the backs of single-sided surfaces.
 *
 * A *diffused* ray, one that a rough surface has scattered, passes all clear glass straight, solid
 * too, exactly as shadow rays do. So the two agree on what light gets through, and none counts
 * twice. */
#pragma once

#include "shared/render/material/media.h"
#include "shared/render/path/coplanar.h"

/* A ray, and the surface that it has come to. */
typedef struct {
    bn_span span;
    bool from_camera, diffused;
    bn_cone cone;
    bn_media media;
    uint32_t passed; /* Surfaces so far. */

    bn_hit hit; /* The rest is valid unless this is a miss. */
    const bn_material *material;
    bn_surface surface;
    bn_bsdf bsdf;
    bn_media beyond;    /* The media behind the surface, if it is of solid glass. */
    bn_coplanar layers; /* What else lies in the same place. */
} bn_ray_cursor;

static inline bool bn_cursor_found(const bn_ray_cursor *cursor) {
    return cursor->hit.part != BN_NO_PART;
}

/* In these two, `nearest` is what the span hits with no regard to the rules. */
void bn_cursor_from_camera(bn_ray_cursor *cursor, const bn_world *world, const bn_camera *camera,
                           const bn_span *span, const bn_hit *nearest);
/* The caller has set `diffused`, `cone` and `media`. */
void bn_cursor_from_surface(bn_ray_cursor *cursor, const bn_world *world, const bn_ray *ray,
                            const bn_hit *nearest);
/* Moves on to the next surface. */
void bn_cursor_pass(bn_ray_cursor *cursor, const bn_world *world);
/* Moves on, if need be, to the first surface that stops most of the light. */
void bn_cursor_pass_clear(bn_ray_cursor *cursor, const bn_world *world);

/* What solids leave of light on the way to the surface, from a distance along the ray. */
bn_vec3 bn_cursor_transmittance(const bn_ray_cursor *cursor, float since);

/* Whether the surface is mostly a sharp mirror or solid glass. */
bool bn_cursor_is_mirror(const bn_ray_cursor *cursor);
/* Follows any of those to what they show, and returns the length of that way. */
float bn_cursor_look_beyond(bn_ray_cursor *cursor, const bn_world *world);
