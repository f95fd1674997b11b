#include "shared/render/material/material.h"

#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/render/material/albedo.h"

static float unit(float x) { return bn_clamp(x, 0, 1); }
static bn_vec3 not_negative(bn_vec3 rgb) { return bn_highest(rgb, bn_splat(0)); }
static bn_vec3 unit_color(bn_vec3 rgb) { return bn_lowest(not_negative(rgb), bn_splat(1)); }

/* A shallow copy of a material, with its edits so far. */
typedef struct {
    Bn__Material material;
    uint32_t group;
    const Bn__FinishTextures *finish; /* May be NULL. */
} edited_material;

static void clear_for_finish(Bn__Material *m, const Bn__FinishTextures *finish) {
    if (finish->roughness && m->specular == 0) m->specular = 1; /* Or it would not show. */
    if (finish->scope == BN__FINISH_TEXTURES__SCOPE__GIVEN_MAPS) return;
    m->color_texture = m->metallic_roughness_texture = m->normal_texture = NULL;
    m->specular_texture = m->specular_color_texture = m->transmission_texture = NULL;
    m->clearcoat_texture = m->clearcoat_roughness_texture = m->clearcoat_normal_texture = NULL;
    m->sheen_color_texture = m->sheen_roughness_texture = NULL;
    m->diffuse_transmission_texture = m->diffuse_transmission_color_texture = NULL;
    if (finish->scope != BN__FINISH_TEXTURES__SCOPE__SURFACE) return;
    const Bn__Material plain = BN__MATERIAL__INIT;
    m->alpha_mode = plain.alpha_mode;
    m->alpha = m->specular = 1;
    m->ior = plain.ior;
    m->unlit = false;
    m->clearcoat = m->diffuse_transmission = m->attenuation_distance = 0;
    m->specular_color = m->sheen_color = NULL;
}

static void apply_edit(edited_material *edited, const Bn__MaterialEdit *edit) {
    Bn__Material *material = &edited->material;
    if (edit->has_group) edited->group = edit->group;
    if (edit->color) material->color = edit->color;
    if (edit->emission) material->emission = edit->emission;
    if (edit->has_roughness) material->roughness = edit->roughness;
    if (edit->has_metallic) material->metallic = edit->metallic;
    if (edit->has_transmission) material->transmission = edit->transmission;
    if (!edit->textures) return;
    edited->finish = edit->textures;
    clear_for_finish(material, edit->textures);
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
    for (bn_map map = 0; map < BN_MAP_COUNT; map++)
        material->maps[map] = bn_lookup_make(uses[map], scene);
}

typedef struct {
    bn_blob *blob;
    bn_texture texture;
} finish_texture;

static void free_finish_texture(void *data) {
    bn_blob_release(((finish_texture *)data)->blob);
    free(data);
}

/* Loads each blob once, however many materials use it. */
static const bn_texture *load_texture(GHashTable *loaded, const Bn__BlobRef *ref,
                                      bn_blob_source source, bn_error *err) {
    g_autoptr(GBytes) hash = g_bytes_new(ref->hash.data, ref->hash.len);
    finish_texture *found = g_hash_table_lookup(loaded, hash);
    if (found) return &found->texture;
    found = bn_alloc(1, sizeof *found);
    g_hash_table_insert(loaded, g_bytes_ref(hash), found);
    found->blob = source.get(source.context, ref, err);
    if (!found->blob ||
        !bn_texture_open(found->blob->data, found->blob->size, &found->texture, err))
        return NULL;
    if (found->texture.format != BN_TEXELS_FLOAT) return &found->texture;
    bn_error_set(err, "an environment map cannot be the texture of a finish");
    return NULL;
}

static bool set_finish(bn_material *material, const Bn__FinishTextures *finish, GHashTable *loaded,
                       bn_blob_source source, bn_error *err) {
    const struct {
        bn_map map;
        const Bn__BlobRef *ref;
    } uses[] = {{BN_MAP_COLOR, finish->color},
                {BN_MAP_METAL_ROUGHNESS, finish->roughness},
                {BN_MAP_NORMAL, finish->normal}};
    if (finish->normal) material->normal_scale = 1;
    material->covers_vertex_colors = finish->scope != BN__FINISH_TEXTURES__SCOPE__GIVEN_MAPS;
    for (size_t i = 0; i < BN_COUNT(uses); i++) {
        if (!uses[i].ref) continue;
        const bn_texture *texture = load_texture(loaded, uses[i].ref, source, err);
        if (!texture) return false;
        material->maps[uses[i].map] =
            bn_lookup_make_sized(texture, finish->size_m, finish->rotation_deg);
    }
    return true;
}

static bn_material material_of(const Bn__Material *m, float emission_gain) {
    return (bn_material){
        .unlit = m->unlit,
        .double_sided = m->double_sided,
        .hides_back = !m->double_sided && !m->solid,
        .hidden_from_camera = m->hidden_from_camera,
        .casts_no_shadow = m->casts_no_shadow,
        .alpha_mode = m->alpha_mode,
        .alpha_cutoff = m->alpha_cutoff,
        .factors = factors_of(m),
        .emission = not_negative(bn_scale(bn_rgb_or(m->emission, bn_splat(0)), emission_gain)),
        .absorption = absorption_of(m),
        .normal_scale = m->normal_scale,
        .coat_normal_scale = m->clearcoat_normal_scale,
    };
}

/* Sets the flags that follow from its factors and maps. */
static void classify(bn_material *material) {
    for (bn_map map = 0; map < BN_MAP_COUNT; map++)
        material->detailed |=
            material->maps[map].texture && map != BN_MAP_COLOR && map != BN_MAP_EMISSION;
    const bn_material_values *f = &material->factors;
    bool has_alpha = material->alpha_mode != BN__MATERIAL__ALPHA_MODE__OPAQUE;
    bool may_be_sharp =
        f->roughness < BN_SHARP_ROUGHNESS || material->maps[BN_MAP_METAL_ROUGHNESS].texture;
    material->see_through = has_alpha || (f->transmission > 0 && !f->solid && may_be_sharp);
    bool may_be_clear =
        f->roughness <= BN_CLEAR_ROUGHNESS || material->maps[BN_MAP_METAL_ROUGHNESS].texture;
    material->passes_diffused = has_alpha || (f->transmission > 0 && may_be_clear);
    material->solid_glass = f->solid && f->transmission > 0;
    material->scatters_through =
        f->translucency > 0 || (f->transmission > 0 && f->roughness > BN_CLEAR_ROUGHNESS);
    material->matte = !has_alpha && !material->detailed && bn_is_black(f->sheen_color) &&
                      f->metallic + f->specular + f->transmission + f->translucency + f->coat == 0;
    material->emits = !bn_is_black(material->emission);
    material->absorbs = !bn_is_black(material->absorption);
}

/* The manifest's materials, and then one for each edit of a single object. */
static edited_material *edit_all(const Bn__Manifest *manifest, const Bn__Lighting *lighting,
                                 size_t *count) {
    edited_material *all = bn_alloc(manifest->n_materials + lighting->n_materials, sizeof *all);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (*count = 0; *count < manifest->n_materials; ++*count) {
        all[*count].material = *manifest->materials[*count];
        g_hash_table_insert(by_name, manifest->materials[*count]->name, &all[*count]);
    }
    for (size_t i = 0; i < lighting->n_materials; i++) {
        edited_material *whole = g_hash_table_lookup(by_name, lighting->materials[i]->name);
        if (whole && !lighting->materials[i]->object) apply_edit(whole, lighting->materials[i]);
    }
    for (size_t i = 0; i < lighting->n_materials; i++) {
        if (!lighting->materials[i]->object) continue;
        const edited_material *whole = g_hash_table_lookup(by_name, lighting->materials[i]->name);
        all[*count] = whole ? *whole : (edited_material){BN__MATERIAL__INIT};
        apply_edit(&all[(*count)++], lighting->materials[i]);
    }
    return all;
}

static void unref_bytes(void *bytes) { g_bytes_unref(bytes); }

bool bn_materials_open(bn_materials *out, const bn_scene *scene, const Bn__Lighting *lighting,
                       bn_blob_source source, bn_error *err) {
    bn_albedo_prepare();
    size_t count = 0;
    edited_material *edited = edit_all(scene->manifest, lighting, &count);
    out->items = bn_alloc(count, sizeof *out->items);
    out->finish_textures =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, unref_bytes, free_finish_texture);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        bn_material *material = &out->items[i];
        *material = material_of(&edited[i].material, lighting->emission_gain);
        material->group = edited[i].group;
        set_maps(material, &edited[i].material, scene);
        ok = !edited[i].finish ||
             set_finish(material, edited[i].finish, out->finish_textures, source, err);
        classify(material);
    }
    free(edited);
    return ok;
}

void bn_materials_close(bn_materials *materials) {
    if (materials->finish_textures) g_hash_table_unref(materials->finish_textures);
    free(materials->items);
}
