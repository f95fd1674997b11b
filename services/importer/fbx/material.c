/* Materials: FBX's own Phong, and over it the properties that a program's own shader adds under
 * names such as "3dsMax|Parameters|base_color". Those are known by their last part, which serves
 * 3ds Max's Physical, glTF and PBR materials, V-Ray, Corona, Arnold and Stingray alike. */
#include <string.h>

#include "services/importer/fbx/document.h"
#include "services/importer/input/text.h"

typedef enum {
    COLOR,
    COLOR_WEIGHT,
    REFLECTION,
    ROUGHNESS,
    GLOSSINESS,
    INVERTS,
    USES_GLOSSINESS,
    METAL,
    TRANSMISSION,
    TRANSMITS,
    REFRACTION,
    FILTER,
    IOR,
    THIN_WALLED,
    EMISSION,
    EMISSION_WEIGHT,
    LUMINANCE,
    BUMP_AMOUNT,
    VALUE_COUNT,
} shader_value;

static const char *const VALUE_NAMES[VALUE_COUNT] = {
    [COLOR] = "base_color baseColor diffuse colorDiffuse",
    [COLOR_WEIGHT] = "base_weight base levelDiffuse",
    [REFLECTION] = "reflection reflectivity",
    [ROUGHNESS] = "roughness specularRoughness specular_roughness baseRoughness",
    [GLOSSINESS] = "reflection_glossiness reflectGlossiness glossiness",
    [INVERTS] = "roughness_inv brdf_useRoughness",
    [USES_GLOSSINESS] = "useGlossiness",
    [METAL] = "metalness metallic reflection_metalness base_metalness",
    [TRANSMISSION] = "transparency transmission transmission_weight levelRefract",
    [TRANSMITS] = "enableTransmission",
    [REFRACTION] = "refraction", /* A colour that is both of its neighbours. */
    [FILTER] = "trans_color transmissionColor transmission_color colorRefract",
    [IOR] = "trans_ior refraction_ior specularIOR specular_ior indexOfRefraction ior",
    [THIN_WALLED] = "thin_walled thinWalled refraction_thinWalled thin",
    [EMISSION] = "emit_color emissionColor emission_color emissive selfIllumination",
    [EMISSION_WEIGHT] = "emission emission_weight emissive_intensity selfIllumination_multiplier",
    [LUMINANCE] = "emit_luminance emission_luminance",
    [BUMP_AMOUNT] = "bump_map_amt",
};

/* Of several for one slot, the later row wins. */
static const struct {
    bn_phong_slot slot;
    const char *names;
    bool of_glossiness, only_if_principled;
} MAPS[] = {
    {BN_PHONG_COLOR, "DiffuseColor"},
    {BN_PHONG_COLOR, "base_color_map baseColorMap baseColor texmap_diffuse texmapDiffuse"
                     "baseTexmap TEX_color_map "},
    {BN_PHONG_ALPHA, "TransparentColor TransparencyFactor"},
    {BN_PHONG_ALPHA, "cutout_map opacity_map alphaMap opacity texmap_opacity texmapOpacity"},
    {BN_PHONG_EMISSION, "EmissiveColor"},
    {BN_PHONG_EMISSION,
     "emit_color_map emissionMap emissionColor texmap_self_illumination TEX_emissive_map"},
    {BN_PHONG_BUMP, "Bump bump_map texmap_bump texmapBump"},
    {BN_PHONG_BUMP, "NormalMap norm_map normalCamera TEX_normal_map"},
    {BN_PHONG_ROUGHNESS, "ShininessExponent", .only_if_principled = true},
    {BN_PHONG_ROUGHNESS, "texmap_reflectionGlossiness texmapReflectGlossiness glossiness_map",
     .of_glossiness = true},
    {BN_PHONG_ROUGHNESS, "roughness_map roughnessMap specularRoughness TEX_roughness_map"},
    {BN_PHONG_METAL, "ReflectionFactor", .only_if_principled = true},
    {BN_PHONG_METAL, "metalness_map metalnessMap metalness texmap_metalness TEX_metallic_map"},
};

typedef struct {
    bn_fbx *fbx;
    const bn_fbx_object *material;
    const bn_fbx_record *values[VALUE_COUNT];
    bn_phong phong;
} reading;

static bool is_among(const char *property, const char *names) {
    const char *bar = strrchr(property, '|');
    return bn_text_is_among(bar ? bar + 1 : property, names);
}

static bn_vec3 phong_color(const reading *r, const char *color, const char *factor, double absent) {
    return bn_scale(bn_point_narrow(bn_fbx_vector(r->material, color, absent)),
                    (float)bn_fbx_scalar(r->material, factor, 1));
}

/* Opacity is a summary of the other two, and is trusted unless it is 0 and they say opaque. */
static float phong_opacity(const reading *r) {
    double factor = bn_fbx_scalar(r->material, "TransparencyFactor", NAN);
    bn_point color = bn_fbx_vector(r->material, "TransparentColor", factor < 1 ? 1 : 0);
    double worked_out =
        1 - (isnan(factor) ? 1 : factor) * (color.at[0] + color.at[1] + color.at[2]) / 3;
    double stated = bn_fbx_number(bn_fbx_own_property(r->material->record, "Opacity"),
                                  BN_FBX_FIRST_VALUE, worked_out);
    return (float)(stated == 0 && worked_out == 1 && factor < 1 ? 1 : stated);
}

static void read_phong(reading *r) {
    bn_phong *p = &r->phong;
    p->diffuse = phong_color(r, "DiffuseColor", "DiffuseFactor", NAN);
    if (!bn_fbx_property(r->material, "DiffuseColor"))
        p->diffuse = bn_point_narrow(bn_fbx_vector(r->material, "Diffuse", NAN));
    p->emission = phong_color(r, "EmissiveColor", "EmissiveFactor", NAN);
    p->opacity = phong_opacity(r);
    p->map_replaces_color = true;
    if (strcasecmp(bn_fbx_text(bn_fbx_child(r->material->record, "ShadingModel"), 0), "lambert") ==
        0)
        return;
    p->specular = phong_color(r, "SpecularColor", "SpecularFactor", 0);
    p->shininess = (float)bn_fbx_scalar(r->material, "ShininessExponent",
                                        bn_fbx_scalar(r->material, "Shininess", NAN));
    if (!p->habits->principled_in_phong) return;
    p->metallic = (float)bn_fbx_scalar(r->material, "ReflectionFactor", 0);
    if (bn_fbx_scalar(r->material, "SpecularFactor", 1) > 0 || p->metallic > 0)
        p->roughness = 1 - sqrtf(p->shininess) / 10;
}

static float number(const reading *r, shader_value value, float absent) {
    return (float)bn_fbx_number(r->values[value], BN_FBX_FIRST_VALUE, absent);
}

static bn_vec3 color(const reading *r, shader_value value, float absent) {
    return bn_point_narrow(bn_fbx_vector_of(r->values[value], absent));
}

static bool inverts_roughness(const reading *r) {
    return number(r, INVERTS, 0) != 0 || number(r, USES_GLOSSINESS, 0) == 1;
}

static void read_shader_glass(reading *r) {
    bn_phong *p = &r->phong;
    if (!r->values[TRANSMISSION] && !r->values[REFRACTION]) return;
    bn_vec3 refraction = color(r, REFRACTION, 0);
    p->transmission =
        number(r, TRANSMISSION, bn_max_component(refraction)) * number(r, TRANSMITS, 1);
    p->filter = r->values[REFRACTION] ? bn_scale(refraction, 1 / bn_max_component(refraction))
                                      : color(r, FILTER, 1);
    p->ior = number(r, IOR, NAN);
    p->thin_walled = number(r, THIN_WALLED, 0) != 0;
    if (p->transmission > 0) p->opacity = 1; /* That was a stand-in, for viewports. */
}

static void read_shader(reading *r) {
    BN_FBX_EACH (property, bn_fbx_child(r->material->record, "Properties70"), "P") {
        const char *name = bn_fbx_text(property, 0);
        if (!strchr(name, '|') || isnan(bn_fbx_number(property, BN_FBX_FIRST_VALUE, NAN))) continue;
        for (shader_value v = 0; v < VALUE_COUNT; v++)
            if (!r->values[v] && is_among(name, VALUE_NAMES[v])) r->values[v] = property;
    }
    bn_phong *p = &r->phong;
    if (r->values[COLOR]) p->diffuse = bn_scale(color(r, COLOR, 1), number(r, COLOR_WEIGHT, 1));
    if (r->values[EMISSION])
        p->emission = bn_scale(color(r, EMISSION, 0),
                               number(r, EMISSION_WEIGHT, 1) * number(r, LUMINANCE, 1));
    p->metallic = number(r, METAL, p->metallic);
    p->maps[BN_PHONG_BUMP].strength = number(r, BUMP_AMOUNT, 1);
    read_shader_glass(r);

    float roughness = number(r, ROUGHNESS, 1 - number(r, GLOSSINESS, NAN));
    bool reflects = bn_max_component(color(r, REFLECTION, 1)) > 0 || p->transmission > 0;
    if (!reflects) p->specular = bn_splat(0);
    if (reflects && !isnan(roughness))
        p->roughness = inverts_roughness(r) ? 1 - roughness : roughness;
}

static bool is_switched_on(const reading *r, const char *map) {
    g_autofree char *name = g_strconcat(map, "_on", NULL);
    return bn_fbx_scalar(r->material, name, 1) != 0;
}

/* Returns the name of the UV set that its first map uses. */
static const char *read_maps(reading *r) {
    const char *uv_set = "";
    for (size_t row = 0; row < BN_COUNT(MAPS); row++)
        for (size_t i = 0; i < r->material->inputs.count; i++) {
            bn_fbx_input input = r->material->inputs.items[i];
            bool is_texture = bn_fbx_is(input.object, "Texture", NULL) ||
                              bn_fbx_is(input.object, "LayeredTexture", NULL);
            if (!is_texture || !is_among(input.property, MAPS[row].names) ||
                !is_switched_on(r, input.property) ||
                (MAPS[row].only_if_principled && !r->phong.habits->principled_in_phong))
                continue;
            bn_phong_map *map = &r->phong.maps[MAPS[row].slot];
            const char *own_set = bn_fbx_read_texture(r->fbx, input.object, map);
            if (!*uv_set) uv_set = own_set;
            map->inverted = MAPS[row].slot == BN_PHONG_ROUGHNESS &&
                            MAPS[row].of_glossiness != inverts_roughness(r);
        }
    if (number(r, EMISSION_WEIGHT, 1) == 0) r->phong.maps[BN_PHONG_EMISSION].image = BN_NO_IMAGE;
    return uv_set;
}

const bn_fbx_material *bn_fbx_read_material(bn_fbx *fbx, bn_fbx_object *material) {
    if (material->made) return material->made;
    reading r = {fbx, material, .phong = bn_phong_blank(material->name, fbx->habits)};
    read_phong(&r);
    read_shader(&r);
    bn_fbx_material *made = material->made = bn_raw_alloc(fbx->raw, 1, sizeof *made);
    made->uv_set = read_maps(&r);
    made->has_color_map = r.phong.maps[BN_PHONG_COLOR].image != BN_NO_IMAGE;
    made->index = bn_phong_add(fbx->raw, &r.phong);
    return made;
}
