/* media.h: the solids that a ray is in, and what it meets on the face of one.
 * Where solids overlap, the one that the ray entered last counts. So water that is modelled a
 * little too large for its glass, ice in water and glass in glass all have the boundaries that they
 * should.
 *
 * Radiance is kept divided by the square of the index of refraction, which no boundary changes. */
#pragma once

#include "shared/render/material/material.h"

enum { BN_MAX_NESTING = 4 };

typedef struct {
    const bn_material *solids[BN_MAX_NESTING]; /* In the order of entering them. */
    uint32_t count;
    /* A ray that crosses faces unbent has the direction that it would have under this index... */
    float ray_index;
    float stretch; /* ...and its true way through the present solid is this many times as long. */
} bn_media;

#define BN_IN_AIR ((bn_media){.ray_index = 1, .stretch = 1})

/* A face of a solid. */
typedef struct {
    const bn_material *material;
    bool leaving;
    const bn_material *touched; /* A solid that is left in the same place as this one is entered. */
} bn_solid_face;

static inline float bn_media_index(const bn_media *media) {
    return media->count > 0 ? media->solids[media->count - 1]->factors.ior : 1;
}

/* For a ray that scatters here, and so has its true direction. */
static inline void bn_media_redirect(bn_media *media) {
    media->ray_index = bn_media_index(media);
    media->stretch = 1;
}

/* Returns what a ray meets on the face, and in *beyond its media if it goes through. An `unbent`
 * ray goes on straight, at such a cosine to the face: through flat panes, that is exact. */
bn_boundary bn_media_cross(const bn_media *media, bn_solid_face face, bool unbent, float cosine,
                           bn_media *beyond);

/* What is left of light after a length of ray. */
static inline bn_vec3 bn_media_transmittance(const bn_media *media, float length) {
    if (media->count == 0 || !media->solids[media->count - 1]->absorbs) return bn_splat(1);
    bn_vec3 depth = bn_scale(media->solids[media->count - 1]->absorption, -length * media->stretch);
    return bn_v3(expf(depth.x), expf(depth.y), expf(depth.z));
}

/* The factor on the nits of an emissive surface in these media. */
static inline float bn_media_surface_gain(const bn_media *media) {
    return 1 / bn_square(bn_media_index(media));
}

/* The same for a lamp, whose lumens all leave the solid that holds it. */
static inline float bn_media_lamp_gain(const bn_media *media) {
    return 1 / bn_square(media->ray_index);
}
