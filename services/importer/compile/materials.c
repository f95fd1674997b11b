/* Bringing materials into range, and applying the designer's two switches. */
#include "services/importer/compile/steps.h"
#include "shared/scene/texture.h"

static const float MAX_FACTOR = 1000;

static void clamp_factors(Bn__Material *m) {
    float *fractions[] = {&m->alpha,
                          &m->metallic,
                          &m->roughness,
                          &m->specular,
                          &m->transmission,
                          &m->clearcoat,
                          &m->clearcoat_roughness,
                          &m->sheen_roughness,
                          &m->diffuse_transmission};
    for (size_t i = 0; i < sizeof fractions / sizeof *fractions; i++)
        *fractions[i] = bn_clamp_or(*fractions[i], 0, 1, 1);
    bn_clamp_rgb(m->color, 1);
    bn_clamp_rgb(m->emission, BN_MAX_LIGHT);
    bn_clamp_rgb(m->specular_color, MAX_FACTOR);
    bn_clamp_rgb(m->attenuation_color, 1);
    bn_clamp_rgb(m->sheen_color, 1);
    bn_clamp_rgb(m->diffuse_transmission_color, 1);
    m->alpha_cutoff = bn_clamp_or(m->alpha_cutoff, 0, MAX_FACTOR, 0.5f);
    m->ior = bn_clamp_or(m->ior, 1, MAX_FACTOR, 1.5f);
    m->attenuation_distance = bn_clamp_or(m->attenuation_distance, 0, BN_MAX_COORDINATE, 0);
    m->normal_scale = bn_clamp_or(m->normal_scale, -MAX_FACTOR, MAX_FACTOR, 1);
    m->clearcoat_normal_scale = bn_clamp_or(m->clearcoat_normal_scale, -MAX_FACTOR, MAX_FACTOR, 1);
}

/* An alpha from a texture is a cut-out, such as a leaf, and stays one. */
static void make_thin_glass(Bn__Material *m) {
    m->double_sided |= m->solid;
    m->solid = false;
    if (m->alpha_mode != BN__MATERIAL__ALPHA_MODE__BLEND || m->alpha == 1) return;
    *m->color = bn_rgb_message(bn_mix(bn_splat(1), bn_rgb_or(m->color, bn_splat(1)), m->alpha));
    m->color_texture = m->metallic_roughness_texture = NULL;
    m->specular_color = NULL;
    m->alpha_mode = BN__MATERIAL__ALPHA_MODE__OPAQUE;
    m->alpha = m->transmission = m->specular = 1;
    m->metallic = m->roughness = 0;
    m->ior = 1.5f;
}

void bn_compile_materials(bn_compiling *c) {
    const bn_import_options *options = c->raw->options;
    for (size_t i = 0; i < c->manifest->n_materials; i++) {
        Bn__Material *material = c->manifest->materials[i];
        material->attenuation_distance *= (float)c->raw->convention.unit_metres;
        clamp_factors(material);
        material->double_sided |= options->two_sided;
        if (options->thin_glass) make_thin_glass(material);
    }
}
