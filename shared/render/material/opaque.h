/* opaque.h: a Lambertian lobe beside a GGX reflection. That is all of paint, plastic, wood and
 * metal, and so of nearly every vertex: it has no branch, and runs in vector lanes.
 * Directions are as in microfacet.h. */
#pragma once

#include "shared/render/material/microfacet.h"
#include "shared/simd/simd.h"

typedef struct {
    bn_vec3 diffuse; /* Albedo. */
    bn_vec3 f0, f90; /* The reflection's colour head on and at grazing. */
    float alpha;
    float gloss_chance; /* Of sampling the reflection. */
} bn_opaque;

/* A BSDF times the cosine of `in`, by kind of lobe, and the density of sampling `in`. Sharp lobes
 * are in neither. */
typedef struct {
    bn_vec3 diffuse, glossy;
    float pdf;
} bn_response;

/* A sampled direction, and what it multiplies a path's throughput by: diffuse + glossy. */
typedef struct {
    bn_vec3 in;
    bn_vec3 diffuse, glossy;
    float pdf; /* 0 for a sharp lobe. */
} bn_bounce;

BN_INLINE bn_vec3 bn_opaque_fresnel(const bn_opaque *lobes, float cosine) {
    return bn_mix(lobes->f0, lobes->f90, bn_grazing_weight(cosine));
}

BN_INLINE bn_response bn_opaque_evaluate(const bn_opaque *lobes, bn_vec3 out, bn_vec3 in) {
    bn_vec3 facet = bn_halfway(out, in);
    float lambert = bn_max(in.z, 0) * (1 / BN_PI);
    float gloss_pdf = bn_ggx_reflection_pdf(out, facet, lobes->alpha);
    float gloss = gloss_pdf * bn_ggx_escape(out, in, bn_max(lobes->alpha, 1e-6f));
    float pdf = lambert * (1 - lobes->gloss_chance) + gloss_pdf * lobes->gloss_chance;
    return (bn_response){bn_scale(lobes->diffuse, lambert),
                         bn_scale(bn_opaque_fresnel(lobes, bn_dot(out, facet)), gloss),
                         in.z > 0 ? pdf : 0};
}

/* The weights are black if the response has no density. */
BN_INLINE bn_bounce bn_bounce_towards(bn_vec3 in, bn_response response) {
    float inverse = response.pdf > 1e-20f ? 1 / response.pdf : 0;
    return (bn_bounce){in, bn_scale(response.diffuse, inverse), bn_scale(response.glossy, inverse),
                       response.pdf};
}

/* A direction, before its weight is known. */
typedef struct {
    bn_vec3 in;
    bool sharp;
} bn_opaque_choice;

BN_INLINE bn_opaque_choice bn_opaque_choose(const bn_opaque *lobes, bn_vec3 out, bn_vec2 u) {
    float chance = lobes->gloss_chance;
    bool glossy = u.x < chance, sharp = (glossy ? lobes->alpha : 1) == 0;
    u.x = bn_reuse_number(u.x, glossy ? 0 : chance, glossy ? chance : 1 - chance);
    bn_vec3 reflected = bn_reflect(out, bn_ggx_sample(out, lobes->alpha, u));
    return (bn_opaque_choice){bn_select(glossy, reflected, bn_sample_cosine(u)), sharp};
}

BN_INLINE bn_bounce bn_opaque_weigh(const bn_opaque *lobes, bn_vec3 out, bn_vec3 in, bool sharp) {
    bn_bounce rough = bn_bounce_towards(in, bn_opaque_evaluate(lobes, out, in));
    bn_vec3 mirrored = bn_scale(bn_opaque_fresnel(lobes, out.z), 1 / lobes->gloss_chance);
    return (bn_bounce){in, bn_select(sharp, bn_splat(0), rough.diffuse),
                       bn_select(sharp, mirrored, rough.glossy), sharp ? 0 : rough.pdf};
}

BN_INLINE bn_bounce bn_opaque_sample(const bn_opaque *lobes, bn_vec3 out, bn_vec2 u) {
    bn_opaque_choice choice = bn_opaque_choose(lobes, out, u);
    return bn_opaque_weigh(lobes, out, choice.in, choice.sharp);
}
