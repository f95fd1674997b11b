#include "services/importer/assimp/phong.h"

static const float PLAIN_GREY = 0.7f, PLAIN_SHININESS = 30, PLAIN_IOR = 1.5f;
static const float PLAIN_SPECULAR = 0.5f; /* What exporters write for a reflectance of 4%. */

bn_phong bn_phong_blank(const char *name) {
    bn_phong phong = {name, bn_splat(NAN), bn_splat(0), bn_splat(NAN), bn_splat(1),
                      NAN,  NAN,           NAN,         NAN,           1};
    for (int i = 0; i < BN_PHONG_MAP_COUNT; i++)
        phong.maps[i] = (bn_phong_map){BN_NO_IMAGE, .scale = {1, 1}, .strength = 1};
    return phong;
}

static float given_or(float value, float otherwise) { return isnan(value) ? otherwise : value; }

/* `second` is BN_PHONG_MAP_COUNT for a recipe of one image. NULL if there is neither. */
static Bn__TextureUse *texture(bn_raw_scene *raw, const bn_phong *phong, bn_recipe_kind kind,
                               bn_phong_slot first, bn_phong_slot second) {
    bn_recipe recipe = {kind,
                        {phong->maps[first].image,
                         second < BN_PHONG_MAP_COUNT ? phong->maps[second].image : BN_NO_IMAGE}};
    if (recipe.images[0] == BN_NO_IMAGE && recipe.images[1] == BN_NO_IMAGE) return NULL;
    const bn_phong_map *map = &phong->maps[recipe.images[0] == BN_NO_IMAGE ? second : first];
    Bn__TextureUse *use = bn_raw_use_texture(raw, recipe);
    if (map->clamped) use->wrap_u = use->wrap_v = BN__TEXTURE_USE__WRAP__CLAMP;
    const float rows[6] = {
        map->scale.x, 0, map->offset.x, 0, map->scale.y, 1 - map->scale.y - map->offset.y};
    bn_raw_transform_texture(raw, use, rows);
    return use;
}

static bool has_map(const bn_phong *phong, bn_phong_slot slot) {
    return phong->maps[slot].image != BN_NO_IMAGE;
}

/* A factor that is absent or black would hide its map. */
static bn_vec3 factor_for(const bn_phong *phong, bn_phong_slot slot, bn_vec3 given, float absent) {
    if (has_map(phong, slot) && !(bn_max_component(given) > 0)) return bn_splat(1);
    return isnan(given.x) ? bn_splat(absent) : given;
}

static void set_paint(bn_raw_scene *raw, const bn_phong *phong, Bn__Material *m) {
    *m->color = bn_rgb_message(factor_for(phong, BN_PHONG_COLOR, phong->diffuse, PLAIN_GREY));
    bool cut_out = has_map(phong, BN_PHONG_ALPHA);
    m->color_texture = texture(raw, phong, cut_out ? BN_RECIPE_COLOR_ALPHA : BN_RECIPE_COLOR,
                               BN_PHONG_COLOR, BN_PHONG_ALPHA);
    m->alpha = phong->opacity;
    if (cut_out || m->alpha < 1) m->alpha_mode = BN__MATERIAL__ALPHA_MODE__BLEND;

    float lobe_alpha = sqrtf(2 / (bn_max(given_or(phong->shininess, PLAIN_SHININESS), 0) + 2));
    m->roughness =
        has_map(phong, BN_PHONG_ROUGHNESS) ? 1 : given_or(phong->roughness, sqrtf(lobe_alpha));
    m->metallic = has_map(phong, BN_PHONG_METAL) ? 1 : given_or(phong->metallic, 0);
    m->metallic_roughness_texture =
        texture(raw, phong, BN_RECIPE_ROUGH_AND_METAL, BN_PHONG_ROUGHNESS, BN_PHONG_METAL);
    if (!isnan(phong->roughness) || m->metallic_roughness_texture) return;
    float gloss = bn_max_component(phong->specular) / PLAIN_SPECULAR;
    m->specular = bn_min(gloss, 1);
    m->specular_color = bn_raw_rgb(raw, bn_splat(bn_max(gloss * gloss, 1)));
}

static void set_mirror(const bn_phong *phong, Bn__Material *m) {
    *m->color = bn_rgb_message(phong->specular);
    m->metallic = 1;
    m->roughness = given_or(phong->roughness, 0);
}

/* Files disagree on whether the filter is what passes or what is stopped, so only its hue counts.
 */
static void set_glass(const bn_phong *phong, Bn__Material *m) {
    float brightest = bn_max_component(phong->filter);
    *m->color =
        bn_rgb_message(brightest > 0 ? bn_scale(phong->filter, 1 / brightest) : bn_splat(1));
    m->transmission = 1;
    m->metallic = 0;
    m->roughness = given_or(phong->roughness, 0);
    m->ior = given_or(phong->ior, PLAIN_IOR);
    m->solid = m->ior > 1;
    if (!m->solid) m->ior = PLAIN_IOR;
}

uint32_t bn_phong_add(bn_raw_scene *raw, const bn_phong *phong) {
    uint32_t index = bn_raw_add_material(raw, phong->name);
    Bn__Material *m = raw->materials.items[index];
    if (phong->refracts)
        set_glass(phong, m);
    else if (phong->mirrors && !has_map(phong, BN_PHONG_COLOR) &&
             bn_max_component(phong->specular) > bn_max(bn_max_component(phong->diffuse), 0))
        set_mirror(phong, m);
    else
        set_paint(raw, phong, m);
    m->normal_texture = texture(raw, phong, BN_RECIPE_BUMP, BN_PHONG_BUMP, BN_PHONG_MAP_COUNT);
    m->normal_scale = phong->maps[BN_PHONG_BUMP].strength;

    bn_vec3 nits = factor_for(phong, BN_PHONG_EMISSION, phong->emission, 0);
    bool emits = bn_max_component(nits) > 0;
    if (emits) m->emission = bn_raw_rgb(raw, nits);
    m->emission_texture =
        texture(raw, phong, BN_RECIPE_EMISSION, BN_PHONG_EMISSION, BN_PHONG_MAP_COUNT);
    /* These formats have no say on sides, and their winding is often careless; a lamp's is not. */
    m->double_sided = !emits || m->emission_texture;
    return index;
}
