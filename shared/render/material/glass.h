/* glass.h: the boundary of a volume, which reflects and refracts by Fresnel's equations.
 * When rough, its BSDF is its own sampling density: light that a facet sends to the wrong side of
 * the surface is mirrored back instead of lost. So it conserves energy exactly, with no table for
 * each index of refraction. Directions are as in microfacet.h. */
#pragma once

#include "shared/render/material/opaque.h"

typedef struct {
    float eta; /* The index beyond the surface over that on the viewer's side. Not 1. */
    float alpha;
    float specular; /* Scales the reflectance, unless it is total. */
    float head_on;  /* Scales it head on, and ever less towards grazing. */
} bn_glass;

float bn_glass_reflectance(const bn_glass *glass, float cosine);
/* Where `out` continues through a facet; the reflection must not be total. */
bn_vec3 bn_glass_refract(const bn_glass *glass, bn_vec3 out, bn_vec3 facet);
/* `choice` decides between reflection and refraction. */
bn_vec3 bn_glass_sample(const bn_glass *glass, bn_vec3 out, bn_vec2 u, float choice);
/* The density of that, and also the BSDF times the cosine. 0 for sharp glass. */
float bn_glass_pdf(const bn_glass *glass, bn_vec3 out, bn_vec3 in);
