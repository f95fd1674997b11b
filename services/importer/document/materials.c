/* Materials, and the recipes of their textures. */
#include "services/importer/document/sections.h"
#include "shared/base/memory.h"

#define FACTORS                                                                                    \
    "color|alpha|metallic|roughness|emission|ior|specular|specular_color|transmission|solid|"      \
    "attenuation_color|attenuation_distance|clearcoat|clearcoat_roughness|sheen_color|"            \
    "sheen_roughness|diffuse_transmission|diffuse_transmission_color|normal_scale|"                \
    "clearcoat_normal_scale|double_sided|hidden_from_camera|casts_no_shadow"
#define TEXTURES                                                                                   \
    "color_texture|alpha_texture|metallic_texture|roughness_texture|emission_texture|"             \
    "specular_texture|specular_color_texture|transmission_texture|clearcoat_texture|"              \
    "clearcoat_roughness_texture|sheen_color_texture|sheen_roughness_texture|"                     \
    "diffuse_transmission_texture|diffuse_transmission_color_texture|normal_texture|"              \
    "clearcoat_normal_texture"

/* One of a compiled material's textures, and the document's that it is made of. */
typedef struct {
    size_t offset;
    bn_recipe_kind kind;
    struct {
        const char *field;
        bool is_number; /* It reads one channel of its image. */
    } sources[2];
} texture_slot;

#define AT(name) offsetof(Bn__Material, name##_texture)
#define COLOR(name)                                                                                \
    { #name "_texture", false }
#define NUMBER(name)                                                                               \
    { #name "_texture", true }

/* glTF keeps three of these numbers in a texture's alpha. */
static const texture_slot SLOTS[] = {
    {AT(color), BN_RECIPE_COLOR_ALPHA, {COLOR(color), NUMBER(alpha)}},
    {AT(metallic_roughness), BN_RECIPE_ROUGH_AND_METAL, {NUMBER(roughness), NUMBER(metallic)}},
    {AT(emission), BN_RECIPE_EMISSION, {COLOR(emission)}},
    {AT(specular), BN_RECIPE_COLOR_ALPHA, {{0}, NUMBER(specular)}},
    {AT(specular_color), BN_RECIPE_COLOR, {COLOR(specular_color)}},
    {AT(transmission), BN_RECIPE_DATA, {NUMBER(transmission)}},
    {AT(clearcoat), BN_RECIPE_DATA, {NUMBER(clearcoat)}},
    {AT(clearcoat_roughness), BN_RECIPE_DATA, {NUMBER(clearcoat_roughness)}},
    {AT(sheen_color), BN_RECIPE_COLOR, {COLOR(sheen_color)}},
    {AT(sheen_roughness), BN_RECIPE_COLOR_ALPHA, {{0}, NUMBER(sheen_roughness)}},
    {AT(diffuse_transmission), BN_RECIPE_COLOR_ALPHA, {{0}, NUMBER(diffuse_transmission)}},
    {AT(diffuse_transmission_color), BN_RECIPE_COLOR, {COLOR(diffuse_transmission_color)}},
    {AT(normal), BN_RECIPE_NORMAL, {COLOR(normal)}},
    {AT(clearcoat_normal), BN_RECIPE_NORMAL, {COLOR(clearcoat_normal)}},
};

static bool read_image(bn_document *doc, const json_t *texture, bool is_number, int32_t *index,
                       bn_error *err) {
    int channel = 1;
    if (!bn_document_allow(texture, "image|channel|uv_set|transform|wrap|nearest|keeps_normals",
                           err) ||
        !bn_document_word(texture, "channel", "r|g|b|a", &channel, err))
        return false;
    const json_t *hash = json_object_get(texture, "image");
    const bn_blob *part = bn_document_part(doc, hash, "image", err);
    if (!part) return false;
    *index = bn_raw_add_image(doc->raw, (bn_image_source){
                                            .name = json_string_value(hash),
                                            .data = part->data,
                                            .size = part->size,
                                            .named_by_hash = true,
                                            .only_channel = is_number ? channel + 1 : 0,
                                        });
    return true;
}

static bool read_placement(bn_document *doc, const json_t *texture, Bn__TextureUse *use,
                           bn_error *err) {
    int wrap = BN__TEXTURE_USE__WRAP__REPEAT;
    if (!bn_document_word(texture, "wrap", "repeat|clamp|mirror", &wrap, err) ||
        !bn_document_copy(doc, texture, "nearest|keeps_normals", use, err))
        return false;
    use->wrap_u = use->wrap_v = wrap;
    const json_t *set = json_object_get(texture, "uv_set");
    use->uv_set = json_number_value(set) == 1;
    if (set && !(json_is_number(set) && json_number_value(set) == use->uv_set))
        return bn_fail(err, "uv_set must be 0 or 1");
    const json_t *transform = json_object_get(texture, "transform");
    double numbers[6];
    float rows[6];
    if (!transform) return true;
    if (!bn_document_numbers(transform, "transform", numbers, 6, err)) return false;
    for (int i = 0; i < 6; i++) rows[i] = (float)numbers[i];
    bn_raw_transform_texture(doc->raw, use, rows);
    return true;
}

/* The first of its sources that is there says how it lies on the mesh. */
static bool read_slot(bn_document *doc, const json_t *entry, const texture_slot *slot,
                      Bn__Material *material, bn_error *err) {
    bn_recipe recipe = {slot->kind, {BN_NO_IMAGE, BN_NO_IMAGE}};
    const json_t *first = NULL;
    for (int i = 0; i < 2; i++) {
        const char *field = slot->sources[i].field;
        const json_t *texture = field ? json_object_get(entry, field) : NULL;
        if (texture &&
            !read_image(doc, texture, slot->sources[i].is_number, &recipe.images[i], err))
            return bn_fail(err, "%s: %s", field, err->text);
        first = first ?: texture;
    }
    if (!first) return true;
    if (recipe.kind == BN_RECIPE_COLOR_ALPHA && recipe.images[1] == BN_NO_IMAGE)
        recipe.kind = BN_RECIPE_COLOR;
    Bn__TextureUse *use = bn_raw_use_texture(doc->raw, recipe);
    *(Bn__TextureUse **)((char *)material + slot->offset) = use;
    return read_placement(doc, first, use, err);
}

bool bn_document_material(bn_document *doc, const char *name, const json_t *entry, bn_error *err) {
    uint32_t index = bn_raw_add_material(doc->raw, name);
    bn_name_index_set(doc->materials, name, index);
    Bn__Material *material = doc->raw->materials.items[index];
    material->metallic = 0;
    material->double_sided = true;
    if (!bn_document_allow(entry, FACTORS "|" TEXTURES, err) ||
        !bn_document_copy(doc, entry, FACTORS, material, err))
        return false;
    for (size_t i = 0; i < BN_COUNT(SLOTS); i++)
        if (!read_slot(doc, entry, &SLOTS[i], material, err)) return false;
    if (material->alpha < 1 || json_object_get(entry, "alpha_texture"))
        material->alpha_mode = BN__MATERIAL__ALPHA_MODE__BLEND;
    return true;
}
