#include "shared/render/material/glass.h"

/* Negative where the reflection is total. */
static float refracted_cosine_squared(const bn_glass *glass, float cosine) {
    return 1 - (1 - cosine * cosine) / bn_square(glass->eta);
}

float bn_glass_reflectance(const bn_glass *glass, float cosine) {
    float squared = refracted_cosine_squared(glass, cosine), eta = glass->eta;
    if (squared <= 0) return 1;
    float beyond = sqrtf(squared);
    float across = (cosine - eta * beyond) / (cosine + eta * beyond);
    float along = (eta * cosine - beyond) / (eta * cosine + beyond);
    float plain = bn_min(0.5f * (across * across + along * along), 1);
    if (glass->head_on == 1) return glass->specular * plain;
    float f0 = bn_square((eta - 1) / (eta + 1)), grazing = bn_max(plain - f0, 0) / (1 - f0);
    return glass->specular * bn_lerp(bn_min(f0 * glass->head_on, 1), 1, grazing);
}

bn_vec3 bn_glass_refract(const bn_glass *glass, bn_vec3 out, bn_vec3 facet) {
    float cosine = bn_dot(out, facet);
    float beyond = sqrtf(bn_max(refracted_cosine_squared(glass, cosine), 0));
    return bn_add_scaled(bn_scale(out, -1 / glass->eta), facet, cosine / glass->eta - beyond);
}

bn_vec3 bn_glass_sample(const bn_glass *glass, bn_vec3 out, bn_vec2 u, float choice) {
    bn_vec3 facet = bn_ggx_sample(out, glass->alpha, u);
    bool reflects = choice < bn_glass_reflectance(glass, bn_dot(out, facet));
    bn_vec3 in = reflects ? bn_reflect(out, facet) : bn_glass_refract(glass, out, facet);
    in.z = copysignf(in.z, reflects ? 1 : -1);
    return in;
}

static float reflection_pdf(const bn_glass *glass, bn_vec3 out, bn_vec3 in) {
    bn_vec3 facet = bn_halfway(out, in);
    if (facet.z <= 0) return 0;
    return bn_glass_reflectance(glass, bn_dot(out, facet)) *
           bn_ggx_reflection_pdf(out, facet, glass->alpha);
}

static float refraction_pdf(const bn_glass *glass, bn_vec3 out, bn_vec3 in) {
    bn_vec3 facet = bn_halfway(out, bn_scale(in, glass->eta));
    if (facet.z < 0) facet = bn_negate(facet);
    float before = bn_dot(out, facet), beyond = bn_dot(in, facet);
    if (before <= 0 || beyond >= 0) return 0;
    float facet_pdf = 4 * before * bn_ggx_reflection_pdf(out, facet, glass->alpha);
    float jacobian = -beyond / bn_square(beyond + before / glass->eta);
    return (1 - bn_glass_reflectance(glass, before)) * facet_pdf * jacobian;
}

float bn_glass_pdf(const bn_glass *glass, bn_vec3 out, bn_vec3 in) {
    if (glass->alpha == 0) return 0;
    if (in.z > 0) return reflection_pdf(glass, out, in) + reflection_pdf(glass, out, bn_flip_z(in));
    return refraction_pdf(glass, out, in) + refraction_pdf(glass, out, bn_flip_z(in));
}
