#include "services/importer/raw/phong.h"

#include "shared/base/color.h"

static const float PLAIN_GREY = 0.7f, PLAIN_SHININESS = 30, PLAIN_IOR = 1.5f;
static const float PLAIN_SPECULAR = 0.5f; /* What exporters write for a reflectance of 4%. */

bn_phong bn_phong_blank(const char *name, const bn_habits *habits) {
    bn_phong phong = {
        .name = name,
        .habits = habits ?: bn_habits_of(""),
        .diffuse = bn_splat(NAN),
        .emission = bn_splat(NAN),
        .filter = bn_splat(NAN),
        .shininess = NAN,
        .roughness = NAN,
        .metallic = NAN,
        .ior = NAN,
        .opacity = 1,
    };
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
    recipe.inverted = phong->maps[kind == BN_RECIPE_COLOR_ALPHA ? second : first].inverted;
    const bn_phong_map *map = &phong->maps[recipe.images[0] == BN_NO_IMAGE ? second : first];
    Bn__TextureUse *use = bn_raw_use_texture(raw, recipe);
    use->wrap_u = map->wrap_u;
    use->wrap_v = map->wrap_v;
    /* Both the mesh's v and the texture's count from the top by now. */
    float c = cosf(bn_radians(map->turn_deg)), s = sinf(bn_radians(map->turn_deg));
    bn_vec2 scale = map->scale, offset = map->offset;
    const float rows[6] = {c * scale.x,  s * scale.y, offset.x - s * scale.y,
                           -s * scale.x, c * scale.y, 1 - c * scale.y - offset.y};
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

static bn_vec3 paint_color(bn_raw_scene *raw, const bn_phong *phong) {
    if (has_map(phong, BN_PHONG_COLOR) && phong->map_replaces_color) {
        const bn_image_source *image = &raw->images.items[phong->maps[BN_PHONG_COLOR].image];
        if (image->data || bn_files_has(raw->files, image->name)) return bn_splat(1);
    }
    bn_vec3 c = factor_for(phong, BN_PHONG_COLOR, phong->diffuse, PLAIN_GREY);
    if (!phong->habits->srgb_colors || isnan(phong->diffuse.x)) return c;
    return bn_v3(bn_srgb_decode(c.x), bn_srgb_decode(c.y), bn_srgb_decode(c.z));
}

static bn_recipe_kind color_recipe(const bn_phong *phong) {
    /* One image for both means its alpha, and never its brightness. */
    bool same = phong->maps[BN_PHONG_ALPHA].image == phong->maps[BN_PHONG_COLOR].image;
    if (has_map(phong, BN_PHONG_ALPHA)) return same ? BN_RECIPE_CUT_OUT : BN_RECIPE_COLOR_ALPHA;
    return phong->habits->alpha_needs_own_map ? BN_RECIPE_COLOR : BN_RECIPE_CUT_OUT;
}

static void set_paint(bn_raw_scene *raw, const bn_phong *phong, Bn__Material *m) {
    *m->color = bn_rgb_message(paint_color(raw, phong));
    bn_recipe_kind kind = color_recipe(phong);
    m->color_texture = texture(raw, phong, kind, BN_PHONG_COLOR,
                               kind == BN_RECIPE_COLOR_ALPHA ? BN_PHONG_ALPHA : BN_PHONG_MAP_COUNT);
    /* Under a map of its own, an opacity of 0 is only what the map replaces. */
    m->alpha = has_map(phong, BN_PHONG_ALPHA) && phong->opacity <= 0 ? 1 : phong->opacity;
    if (m->alpha < 1 || (m->color_texture && kind != BN_RECIPE_COLOR))
        m->alpha_mode = BN__MATERIAL__ALPHA_MODE__BLEND;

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

/* What is only partly glass keeps its paint, in proportion. */
static void set_glass(const bn_phong *phong, Bn__Material *m) {
    bn_vec3 filter = isnan(phong->filter.x) ? bn_splat(1) : phong->filter;
    m->transmission = bn_min(phong->transmission, 1);
    *m->color = bn_rgb_message(bn_mix(bn_rgb_or(m->color, filter), filter, m->transmission));
    m->metallic = 0;
    if (!m->metallic_roughness_texture) m->roughness = given_or(phong->roughness, 0);
    m->ior = given_or(phong->ior, PLAIN_IOR);
    m->solid = m->ior > 1 && !phong->thin_walled;
    if (m->ior <= 1) m->ior = PLAIN_IOR;
}

uint32_t bn_phong_add(bn_raw_scene *raw, const bn_phong *phong) {
    uint32_t index = bn_raw_add_material(raw, phong->name);
    Bn__Material *m = raw->materials.items[index];
    bool is_window =
        phong->opacity <= 0 && !has_map(phong, BN_PHONG_ALPHA) && !phong->habits->means_invisible;
    if (phong->transmission >= 1) {
        set_glass(phong, m);
    } else if (is_window) {
        m->transmission = 1;
        m->metallic = m->roughness = 0;
    } else if (phong->mirrors && !has_map(phong, BN_PHONG_COLOR) &&
               bn_max_component(phong->specular) > bn_max(bn_max_component(phong->diffuse), 0)) {
        set_mirror(phong, m);
    } else {
        set_paint(raw, phong, m);
        if (phong->transmission > 0) set_glass(phong, m);
    }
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

uint32_t bn_phong_add_plain(bn_raw_scene *raw, const char *name, bool painted) {
    bn_phong plain = bn_phong_blank(name, NULL);
    if (painted) plain.diffuse = bn_splat(1);
    return bn_phong_add(raw, &plain);
}
