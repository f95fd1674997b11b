/* bsdf.h: how a point of a surface scatters light towards one viewer: glTF's layers as a sum of
 * lobes. Each layer gets what those above it do not reflect, so a white material loses nothing.
 * Directions here are unit vectors in local space that point away from the surface. */
#pragma once

#include "shared/render/material/glass.h"

#define BN_COAT_F0 0.04f

/* A material's values at one point; see Material in scene.proto. */
typedef struct {
    bn_vec3 color;
    float alpha;
    float metallic, roughness;
    float ior, specular;
    bn_vec3 specular_color;
    float transmission;
    bool solid;
    float translucency; /* glTF's diffuse transmission. */
    bn_vec3 translucent_color;
    float coat, coat_roughness;
    bn_vec3 sheen_color;
    float sheen_roughness;
    bn_vec3 normal, coat_normal;
} bn_material_values;

/* What a ray meets on glass. For thin glass, only `unbent` counts. */
typedef struct {
    float eta;      /* The index beyond the surface over that on the viewer's side. */
    bool unbent;    /* What is not reflected goes straight on, and only then the fields below. */
    float cosine;   /* Of the light on the viewer's side. */
    float escaping; /* The share that is not totally reflected. */
} bn_boundary;

typedef enum {
    BN_LOBE_BASE,
    BN_LOBE_FROST, /* Through rough thin glass. */
    BN_LOBE_GLASS,
    BN_LOBE_TRANSLUCENT, /* Diffuse, on the far side. */
    BN_LOBE_COAT,
    BN_LOBE_SHEEN,
    BN_LOBE_COUNT,
} bn_lobe;

typedef struct {
    bn_vec3 normal, out;
    bn_opaque base;
    bn_vec3 glossy_albedo; /* Of all but base.diffuse. */
    bn_vec3 clear;         /* What passes straight through, which is no scattering. */
    float openness;        /* The same, before the glass's tint. */
    bool layered;          /* It has more lobes than the base, and only then the fields below. */

    float chances[BN_LOBE_COUNT];
    bn_opaque frost, coat;
    bn_vec3 coat_normal;
    bn_glass glass;
    bn_vec3 glass_reflection, glass_transmission; /* The weights of its two ways. */
    bn_vec3 translucent;
    bn_vec3 sheen;
    float sheen_roughness;
} bn_bsdf;

/* Needs bn_albedo_prepare. */
void bn_bsdf_make(bn_bsdf *bsdf, const bn_material_values *values, bn_vec3 out,
                  const bn_boundary *boundary);
void bn_bsdf_make_matte(bn_bsdf *bsdf, bn_vec3 albedo, bn_vec3 normal);

bn_response bn_bsdf_evaluate(const bn_bsdf *bsdf, bn_vec3 in);
bn_bounce bn_bsdf_sample(const bn_bsdf *bsdf, bn_vec2 u, float choice);

static inline bn_vec3 bn_bsdf_albedo(const bn_bsdf *bsdf) {
    return bn_add(bsdf->base.diffuse, bsdf->glossy_albedo);
}

/* Whether light from behind the surface is scattered to the viewer. */
static inline bool bn_bsdf_transmits(const bn_bsdf *bsdf) {
    return bsdf->layered && bsdf->chances[BN_LOBE_FROST] + bsdf->chances[BN_LOBE_GLASS] +
                                    bsdf->chances[BN_LOBE_TRANSLUCENT] >
                                0;
}

/* Whether it is mostly the refracting face of a solid. */
static inline bool bn_bsdf_is_glass(const bn_bsdf *bsdf) {
    return bsdf->layered && bsdf->chances[BN_LOBE_GLASS] >= 0.5f;
}

/* Whether it looks much the same from every side: it is mostly matte, or very rough. */
static inline bool bn_bsdf_is_dull(const bn_bsdf *bsdf) {
    const float very_rough_alpha = 0.3f;
    return !bn_bsdf_transmits(bsdf) &&
           (bsdf->base.alpha > very_rough_alpha ||
            2 * bn_mean(bsdf->base.diffuse) > bn_mean(bsdf->glossy_albedo));
}
