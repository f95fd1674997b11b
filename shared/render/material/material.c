#include "shared/render/material/material.h"

#include <string.h>

#include "shared/base/memory.h"
#include "shared/render/material/albedo.h"

static float unit(float x) { return bn_clamp(x, 0, 1); }
static bn_vec3 not_negative(bn_vec3 rgb) { return bn_highest(rgb, bn_splat(0)); }
static bn_vec3 unit_color(bn_vec3 rgb) { return bn_lowest(not_negative(rgb), bn_splat(1)); }

/* A shallow copy of the material, with its edits. Sets *group if they do. */
static Bn__Material edited(const Bn__Material *original, const Bn__Lighting *lighting,
                           uint32_t *group) {
    Bn__Material material = *original;
    for (size_t i = 0; i < lighting->n_materials; i++) {
        const Bn__MaterialEdit *edit = lighting->materials[i];
        if (strcmp(edit->name, material.name) != 0) continue;
        if (edit->has_group) *group = edit->group;
        if (edit->color) material.color = edit->color;
        if (edit->emission) material.emission = edit->emission;
        if (edit->has_roughness) material.roughness = edit->roughness;
        if (edit->has_metallic) material.metallic = edit->metallic;
        if (edit->has_transmission) material.transmission = edit->transmission;
    }
    return material;
}

static bn_material_values factors_of(const Bn__Material *m) {
    return (bn_material_values){
        .color = unit_color(bn_rgb_or(m->color, bn_splat(1))),
        .alpha = unit(m->alpha),
        .metallic = m->unlit ? 0 : unit(m->metallic),
        .roughness = unit(m->roughness),
        .ior = bn_clamp(m->ior, m->solid && m->transmission > 0 ? 1 : 0, 100),
        .specular = m->unlit ? 0 : unit(m->specular),
        .specular_color = not_negative(bn_rgb_or(m->specular_color, bn_splat(1))),
        .transmission = unit(m->transmission),
        .solid = m->solid,
        .translucency = unit(m->diffuse_transmission),
        .translucent_color = unit_color(bn_rgb_or(m->diffuse_transmission_color, bn_splat(1))),
        .coat = unit(m->clearcoat),
        .coat_roughness = unit(m->clearcoat_roughness),
        .sheen_color = unit_color(bn_rgb_or(m->sheen_color, bn_splat(0))),
        .sheen_roughness = unit(m->sheen_roughness),
    };
}

static bn_vec3 absorption_of(const Bn__Material *m) {
    if (!m->solid || !(m->attenuation_distance > 0)) return bn_splat(0);
    bn_vec3 left = unit_color(bn_rgb_or(m->attenuation_color, bn_splat(1)));
    left = bn_highest(left, bn_splat(1e-12f));
    return bn_scale(bn_v3(logf(left.x), logf(left.y), logf(left.z)), -1 / m->attenuation_distance);
}

static void set_maps(bn_material *material, const Bn__Material *m, const bn_scene *scene) {
    const Bn__TextureUse *uses[BN_MAP_COUNT] = {
        [BN_MAP_COLOR] = m->color_texture,
        [BN_MAP_METAL_ROUGHNESS] = m->metallic_roughness_texture,
        [BN_MAP_NORMAL] = m->normal_texture,
        [BN_MAP_EMISSION] = m->emission_texture,
        [BN_MAP_SPECULAR] = m->specular_texture,
        [BN_MAP_SPECULAR_COLOR] = m->specular_color_texture,
        [BN_MAP_TRANSMISSION] = m->transmission_texture,
        [BN_MAP_COAT] = m->clearcoat_texture,
        [BN_MAP_COAT_ROUGHNESS] = m->clearcoat_roughness_texture,
        [BN_MAP_COAT_NORMAL] = m->clearcoat_normal_texture,
        [BN_MAP_SHEEN_COLOR] = m->sheen_color_texture,
        [BN_MAP_SHEEN_ROUGHNESS] = m->sheen_roughness_texture,
        [BN_MAP_TRANSLUCENCY] = m->diffuse_transmission_texture,
        [BN_MAP_TRANSLUCENT_COLOR] = m->diffuse_transmission_color_texture,
    };
    for (bn_map map = 0; map < BN_MAP_COUNT; map++) {
        material->maps[map] = bn_lookup_make(uses[map], scene);
        material->detailed |= uses[map] && map != BN_MAP_COLOR && map != BN_MAP_EMISSION;
    }
}

static bn_material prepare(const Bn__Material *m, const bn_scene *scene, float emission_gain) {
    bn_material material = {
        .unlit = m->unlit,
        .double_sided = m->double_sided,
        .hides_back = !m->double_sided && !m->solid,
        .alpha_mode = m->alpha_mode,
        .alpha_cutoff = m->alpha_cutoff,
        .factors = factors_of(m),
        .emission = not_negative(bn_scale(bn_rgb_or(m->emission, bn_splat(0)), emission_gain)),
        .absorption = absorption_of(m),
        .normal_scale = m->normal_scale,
        .coat_normal_scale = m->clearcoat_normal_scale,
    };
    set_maps(&material, m, scene);
    const bn_material_values *f = &material.factors;
    bool has_alpha = m->alpha_mode != BN__MATERIAL__ALPHA_MODE__OPAQUE;
    bool may_be_sharp = f->roughness < BN_SHARP_ROUGHNESS || m->metallic_roughness_texture;
    material.see_through = has_alpha || (f->transmission > 0 && !f->solid && may_be_sharp);
    bool may_be_clear = f->roughness <= BN_CLEAR_ROUGHNESS || m->metallic_roughness_texture;
    material.passes_diffused = has_alpha || (f->transmission > 0 && may_be_clear);
    material.solid_glass = f->solid && f->transmission > 0;
    material.scatters_through =
        f->translucency > 0 || (f->transmission > 0 && f->roughness > BN_CLEAR_ROUGHNESS);
    material.matte = !has_alpha && !material.detailed && bn_is_black(f->sheen_color) &&
                     f->metallic + f->specular + f->transmission + f->translucency + f->coat == 0;
    material.emits = !bn_is_black(material.emission);
    material.absorbs = !bn_is_black(material.absorption);
    return material;
}

bn_material *bn_materials_create(const bn_scene *scene, const Bn__Lighting *lighting) {
    bn_albedo_prepare();
    bn_material *materials = bn_alloc(scene->manifest->n_materials, sizeof *materials);
    for (size_t i = 0; i < scene->manifest->n_materials; i++) {
        uint32_t group = 0;
        Bn__Material material = edited(scene->manifest->materials[i], lighting, &group);
        materials[i] = prepare(&material, scene, lighting->emission_gain);
        materials[i].group = group;
    }
    return materials;
}
