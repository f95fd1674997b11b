/* Materials, with their extensions and textures. */
#include <stdlib.h>
#include <string.h>

#include "services/importer/gltf/document.h"
#include "shared/base/memory.h"

enum { NEAREST = 9728, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

static const float PLAIN_REFLECTANCE = 0.04f; /* Of an index of refraction of 1.5. */
static const float INFINITE_IOR = 1000;

/* The first failure stays in *err and clears `ok`, so that each field can be read in one line. */
typedef struct {
    bn_gltf *gltf;
    bn_gltf_material *uvs;
    Bn__Material *out;
    bool ok;
    bn_error *err;
} reading;

static bool read_image(bn_gltf *gltf, size_t index, bn_error *err) {
    const json_t *image = bn_gltf_item(gltf, "images", index, err);
    if (!image) return false;
    if (gltf->images[index] != BN_NO_IMAGE) return true;
    const char *uri = bn_gltf_text(image, "uri"), *name = bn_gltf_text(image, "name");
    bn_slice bytes = {0};
    if (strncasecmp(uri, "data:", 5) == 0 && !bn_gltf_data_uri(gltf, uri, &bytes, err))
        return false;
    if (!*uri && !bn_gltf_view(gltf, bn_gltf_size(image, "bufferView", BN_GLTF_NONE), &bytes, err))
        return false;
    char number[32];
    snprintf(number, sizeof number, "images[%zu]", index);
    if (!bytes.data) name = uri;
    gltf->images[index] = bn_raw_add_image(
        gltf->raw, (bn_image_source){*name ? name : number, bytes.data, bytes.size});
    return true;
}

static Bn__TextureUse__Wrap wrap_of(const json_t *sampler, const char *key) {
    switch (bn_gltf_size(sampler, key, 0)) {
    case CLAMP_TO_EDGE: return BN__TEXTURE_USE__WRAP__CLAMP;
    case MIRRORED_REPEAT: return BN__TEXTURE_USE__WRAP__MIRROR;
    default: return BN__TEXTURE_USE__WRAP__REPEAT;
    }
}

static uint32_t slot_for_uv_set(reading *r, size_t set) {
    for (uint32_t slot = 0; slot < r->uvs->uv_count; slot++)
        if (r->uvs->uv_sets[slot] == set) return slot;
    if (r->uvs->uv_count == BN_COUNT(r->uvs->uv_sets)) {
        bn_raw_note(r->gltf->raw, "The material \"%s\" uses a third set of UVs, which is ignored.",
                    r->out->name);
        return 0;
    }
    r->uvs->uv_sets[r->uvs->uv_count] = set;
    return r->uvs->uv_count++;
}

static void read_mapping(reading *r, const json_t *info, Bn__TextureUse *use) {
    const json_t *transform = bn_gltf_extension(info, "KHR_texture_transform");
    size_t set = bn_gltf_size(transform, "texCoord", bn_gltf_size(info, "texCoord", 0));
    use->uv_set = slot_for_uv_set(r, set);
    if (!transform) return;
    double offset[2] = {0}, scale[2] = {1, 1}, angle = bn_gltf_number(transform, "rotation", 0);
    bn_gltf_numbers(transform, "offset", offset, 2);
    bn_gltf_numbers(transform, "scale", scale, 2);
    const float rows[6] = {cos(angle) * scale[0],  sin(angle) * scale[1], offset[0],
                           -sin(angle) * scale[0], cos(angle) * scale[1], offset[1]};
    bn_raw_transform_texture(r->gltf->raw, use, rows);
}

static Bn__TextureUse *texture_from(reading *r, const json_t *info, bn_recipe recipe) {
    if (!r->ok || !json_is_object(info)) return NULL;
    bn_gltf *gltf = r->gltf;
    const json_t *texture =
        bn_gltf_item(gltf, "textures", bn_gltf_size(info, "index", BN_GLTF_NONE), r->err);
    size_t image = bn_gltf_size(bn_gltf_extension(texture, "EXT_texture_webp"), "source",
                                bn_gltf_size(texture, "source", BN_GLTF_NONE));
    r->ok = texture && (image == BN_GLTF_NONE || read_image(gltf, image, r->err));
    if (r->ok && image == BN_GLTF_NONE && bn_gltf_extension(texture, "KHR_texture_basisu"))
        bn_raw_note(gltf->raw, "KTX2 textures are ignored; export the file with PNG or JPEG ones.");
    if (!r->ok || image == BN_GLTF_NONE) return NULL;

    recipe.images[0] = gltf->images[image];
    recipe.images[1] = BN_NO_IMAGE;
    Bn__TextureUse *use = bn_raw_use_texture(gltf->raw, recipe);
    const json_t *sampler = json_array_get(json_object_get(gltf->root, "samplers"),
                                           bn_gltf_size(texture, "sampler", BN_GLTF_NONE));
    use->wrap_u = wrap_of(sampler, "wrapS");
    use->wrap_v = wrap_of(sampler, "wrapT");
    use->nearest = bn_gltf_size(sampler, "magFilter", 0) == NEAREST;
    read_mapping(r, info, use);
    return use;
}

static Bn__TextureUse *texture(reading *r, const json_t *object, const char *key,
                               bn_recipe_kind kind) {
    return texture_from(r, json_object_get(object, key), (bn_recipe){.kind = kind});
}

static float number(const json_t *object, const char *key, double absent) {
    return (float)bn_gltf_number(object, key, absent);
}

static void read_color(reading *r, const json_t *object, const char *factor, const char *map) {
    double rgba[4] = {1, 1, 1, 1};
    bn_gltf_numbers(object, factor, rgba, 4);
    *r->out->color = bn_rgb_message(bn_gltf_rgb(object, factor, 1));
    r->out->alpha = (float)rgba[3];
    bool opaque = r->out->alpha_mode == BN__MATERIAL__ALPHA_MODE__OPAQUE;
    r->out->color_texture =
        texture(r, object, map, opaque ? BN_RECIPE_COLOR : BN_RECIPE_COLOR_ALPHA);
}

static void read_metal_roughness(reading *r, const json_t *pbr, const json_t *specular) {
    Bn__Material *m = r->out;
    read_color(r, pbr, "baseColorFactor", "baseColorTexture");
    m->metallic = number(pbr, "metallicFactor", 1);
    m->roughness = number(pbr, "roughnessFactor", 1);
    m->metallic_roughness_texture =
        texture(r, pbr, "metallicRoughnessTexture", BN_RECIPE_METAL_ROUGH);
    if (!specular) return;
    m->specular = number(specular, "specularFactor", 1);
    m->specular_texture = texture(r, specular, "specularTexture", BN_RECIPE_DATA);
    m->specular_color = bn_raw_rgb(r->gltf->raw, bn_gltf_rgb(specular, "specularColorFactor", 1));
    m->specular_color_texture = texture(r, specular, "specularColorTexture", BN_RECIPE_COLOR);
}

/* A dielectric whose reflectance is raised to the specular colour is this model exactly. */
static void read_specular_glossiness(reading *r, const json_t *pbr) {
    Bn__Material *m = r->out;
    read_color(r, pbr, "diffuseFactor", "diffuseTexture");
    bn_vec3 specular = bn_gltf_rgb(pbr, "specularFactor", 1);
    float glossiness = bn_clamp(number(pbr, "glossinessFactor", 1), 0, 1);
    const json_t *map = json_object_get(pbr, "specularGlossinessTexture");
    m->metallic = 0;
    m->specular_color = bn_raw_rgb(r->gltf->raw, bn_scale(specular, 1 / PLAIN_REFLECTANCE));
    m->specular_color_texture = texture_from(r, map, (bn_recipe){BN_RECIPE_COLOR});
    m->metallic_roughness_texture =
        texture_from(r, map, (bn_recipe){BN_RECIPE_GLOSS, .factor = glossiness});
    m->roughness = m->metallic_roughness_texture ? 1 : 1 - glossiness;
}

static void read_emission(reading *r, const json_t *json) {
    const json_t *strength = bn_gltf_extension(json, "KHR_materials_emissive_strength");
    bn_vec3 nits =
        bn_scale(bn_gltf_rgb(json, "emissiveFactor", 0), number(strength, "emissiveStrength", 1));
    if (!(bn_max_component(nits) > 0)) return;
    r->out->emission = bn_raw_rgb(r->gltf->raw, nits);
    r->out->emission_texture = texture(r, json, "emissiveTexture", BN_RECIPE_EMISSION);
}

static void read_glass(reading *r, const json_t *json) {
    Bn__Material *m = r->out;
    m->ior = number(bn_gltf_extension(json, "KHR_materials_ior"), "ior", 1.5) ?: INFINITE_IOR;
    const json_t *transmission = bn_gltf_extension(json, "KHR_materials_transmission");
    m->transmission = number(transmission, "transmissionFactor", 0);
    m->transmission_texture = texture(r, transmission, "transmissionTexture", BN_RECIPE_DATA);
    const json_t *volume = bn_gltf_extension(json, "KHR_materials_volume");
    m->solid = number(volume, "thicknessFactor", 0) > 0;
    if (!m->solid) return;
    m->attenuation_color = bn_raw_rgb(r->gltf->raw, bn_gltf_rgb(volume, "attenuationColor", 1));
    m->attenuation_distance = number(volume, "attenuationDistance", 0);
}

static void read_translucency(reading *r, const json_t *json) {
    Bn__Material *m = r->out;
    const json_t *cloth = bn_gltf_extension(json, "KHR_materials_diffuse_transmission");
    if (!cloth) return;
    m->diffuse_transmission = number(cloth, "diffuseTransmissionFactor", 0);
    m->diffuse_transmission_texture =
        texture(r, cloth, "diffuseTransmissionTexture", BN_RECIPE_DATA);
    m->diffuse_transmission_color =
        bn_raw_rgb(r->gltf->raw, bn_gltf_rgb(cloth, "diffuseTransmissionColorFactor", 1));
    m->diffuse_transmission_color_texture =
        texture(r, cloth, "diffuseTransmissionColorTexture", BN_RECIPE_COLOR);
}

static void read_layers(reading *r, const json_t *json) {
    Bn__Material *m = r->out;
    const json_t *coat = bn_gltf_extension(json, "KHR_materials_clearcoat");
    m->clearcoat = number(coat, "clearcoatFactor", 0);
    m->clearcoat_texture = texture(r, coat, "clearcoatTexture", BN_RECIPE_DATA);
    m->clearcoat_roughness = number(coat, "clearcoatRoughnessFactor", 0);
    m->clearcoat_roughness_texture = texture(r, coat, "clearcoatRoughnessTexture", BN_RECIPE_DATA);
    m->clearcoat_normal_texture = texture(r, coat, "clearcoatNormalTexture", BN_RECIPE_NORMAL);
    m->clearcoat_normal_scale = number(json_object_get(coat, "clearcoatNormalTexture"), "scale", 1);

    const json_t *sheen = bn_gltf_extension(json, "KHR_materials_sheen");
    if (!sheen) return;
    m->sheen_color = bn_raw_rgb(r->gltf->raw, bn_gltf_rgb(sheen, "sheenColorFactor", 0));
    m->sheen_color_texture = texture(r, sheen, "sheenColorTexture", BN_RECIPE_COLOR);
    m->sheen_roughness = number(sheen, "sheenRoughnessFactor", 0);
    m->sheen_roughness_texture = texture(r, sheen, "sheenRoughnessTexture", BN_RECIPE_DATA);
}

static void read_material(reading *r, const json_t *json) {
    Bn__Material *m = r->out;
    const char *mode = bn_gltf_text(json, "alphaMode");
    if (strcasecmp(mode, "MASK") == 0) m->alpha_mode = BN__MATERIAL__ALPHA_MODE__MASK;
    if (strcasecmp(mode, "BLEND") == 0) m->alpha_mode = BN__MATERIAL__ALPHA_MODE__BLEND;
    m->alpha_cutoff = number(json, "alphaCutoff", 0.5);
    m->double_sided = json_is_true(json_object_get(json, "doubleSided"));
    m->unlit = bn_gltf_extension(json, "KHR_materials_unlit") != NULL;

    const json_t *glossy = bn_gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    if (glossy)
        read_specular_glossiness(r, glossy);
    else
        read_metal_roughness(r, json_object_get(json, "pbrMetallicRoughness"),
                             bn_gltf_extension(json, "KHR_materials_specular"));
    if (m->unlit) return;
    m->normal_texture = texture(r, json, "normalTexture", BN_RECIPE_NORMAL);
    m->normal_scale = number(json_object_get(json, "normalTexture"), "scale", 1);
    read_emission(r, json);
    read_glass(r, json);
    read_translucency(r, json);
    read_layers(r, json);
    if (json_object_get(json, "occlusionTexture"))
        bn_raw_note(r->gltf->raw, "Occlusion textures are ignored: that shade is traced.");
}

bool bn_gltf_read_materials(bn_gltf *gltf, bn_error *err) {
    size_t count = bn_gltf_count(gltf, "materials");
    for (size_t i = 0; i <= count; i++) {
        const json_t *json = json_array_get(json_object_get(gltf->root, "materials"), i);
        uint32_t index =
            bn_raw_add_material(gltf->raw, i < count ? bn_gltf_text(json, "name") : "Default");
        gltf->materials[i].index = index;
        reading r = {gltf, &gltf->materials[i], gltf->raw->materials.items[index], true, err};
        read_material(&r, json);
        if (!r.ok) return bn_fail(err, "materials[%zu]: %s", i, err->text);
    }
    return true;
}
