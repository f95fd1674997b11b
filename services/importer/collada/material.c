/* Materials: the common profile's effects, and what exporters add under <extra>. */
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "services/importer/collada/document.h"
#include "services/importer/raw/phong.h"

typedef struct {
    uint32_t index;
    const char *texcoord; /* The name by which its textures ask for UVs. */
} known_material;

typedef struct {
    bn_dae *dae;
    const xmlNode *effect;
    bn_phong phong;
    const char *texcoord;
} reading;

static const xmlNode *parameter(const reading *r, const char *sid) {
    g_autofree char *wanted = g_strstrip(g_strdup(sid));
    for (const xmlNode *at = r->effect; at && *wanted; at = bn_xml_following(at, r->effect))
        if (bn_xml_is(at, "newparam") && strcmp(bn_xml_attribute(at, "sid"), wanted) == 0)
            return at;
    return NULL;
}

/* The element that holds a property's numbers, there or in the parameter that it names. */
static const xmlNode *value_of(const reading *r, const xmlNode *property) {
    const xmlNode *holder =
        parameter(r, bn_xml_attribute(bn_xml_child(property, "param"), "ref")) ?: property;
    return bn_xml_child(holder, "color") ?: bn_xml_child(holder, "float") ?: bn_xml_child(holder, "float4") ?: bn_xml_child(holder, "float3");
}

static int32_t add_image(bn_dae *dae, xmlNode *image) {
    if (image->_private) return *(int32_t *)image->_private;
    const xmlNode *from = bn_xml_child(image, "init_from");
    const char *hex = bn_xml_text(bn_xml_child(from, "hex") ?: bn_xml_child(image, "data"));
    g_autofree char *name = g_strstrip(g_strdup(
        *hex ? bn_xml_attribute(image, "id") : bn_xml_text(bn_xml_child(from, "ref") ?: from)));
    bn_image_source source = {name};
    if (*hex) {
        uint8_t *bytes = bn_raw_alloc(dae->raw, strlen(hex) / 2, 1);
        sodium_hex2bin(bytes, strlen(hex) / 2, hex, strlen(hex), " \t\r\n", &source.size, NULL);
        source.data = bytes;
    }
    image->_private = bn_raw_alloc(dae->raw, 1, sizeof(int32_t));
    return *(int32_t *)image->_private = bn_raw_add_image(dae->raw, source);
}

/* By way of a sampler and a surface in 1.4, of a sampler in 1.5, or as some exporters do, directly.
 */
static xmlNode *image_of(const reading *r, const xmlNode *sampler, const char *name) {
    const xmlNode *surface =
        bn_xml_child(parameter(r, bn_xml_text(bn_xml_child(sampler, "source"))), "surface");
    return bn_dae_find(r->dae, "image", bn_xml_text(bn_xml_child(surface, "init_from")))
        ?: bn_dae_find(r->dae, "image", bn_xml_attribute(bn_xml_child(sampler, "instance_image"), "url"))
        ?: bn_dae_find(r->dae, "image", name);
}

static Bn__TextureUse__Wrap wrap_of(const xmlNode *sampler, const char *name) {
    const char *mode = bn_xml_text(bn_xml_child(sampler, name));
    if (strstr(mode, "MIRROR")) return BN__TEXTURE_USE__WRAP__MIRROR;
    return strstr(mode, "CLAMP") ? BN__TEXTURE_USE__WRAP__CLAMP : BN__TEXTURE_USE__WRAP__REPEAT;
}

static float extra(const xmlNode *owner, const char *name, double absent) {
    return (float)bn_xml_number(bn_xml_descendant(owner, name), absent);
}

static void read_map(reading *r, const xmlNode *property, bn_phong_slot slot) {
    const xmlNode *texture = bn_xml_child(property, "texture");
    const char *name = bn_xml_attribute(texture, "texture");
    const xmlNode *sampler = bn_xml_child(parameter(r, name), "sampler2D");
    xmlNode *image = texture ? image_of(r, sampler, name) : NULL;
    if (!image) return;
    r->phong.maps[slot] = (bn_phong_map){
        .image = add_image(r->dae, image),
        .scale = {extra(texture, "repeatU", 1), extra(texture, "repeatV", 1)},
        .offset = {extra(texture, "offsetU", 0), extra(texture, "offsetV", 0)},
        .turn_deg = extra(texture, "rotateUV", 0),
        .wrap_u = wrap_of(sampler, "wrap_s"),
        .wrap_v = wrap_of(sampler, "wrap_t"),
        .strength = 1,
    };
    if (!r->texcoord) r->texcoord = bn_xml_attribute(texture, "texcoord");
}

static void read_color(const reading *r, const xmlNode *property, bn_vec3 *out) {
    bn_point rgb;
    if (bn_xml_numbers(value_of(r, property), rgb.at, 3)) *out = bn_point_narrow(rgb);
}

/* <transparency> scales the alpha or the brightness of <transparent>, and the mode says whether one
 * or zero is opaque. */
static void read_opacity(reading *r, const xmlNode *shader) {
    const xmlNode *transparent = bn_xml_child(shader, "transparent");
    const char *mode = bn_xml_attribute(transparent, "opaque");
    double rgba[4] = {1, 1, 1, 1},
           factor = bn_xml_number(value_of(r, bn_xml_child(shader, "transparency")), NAN);
    bn_xml_numbers(value_of(r, transparent), rgba, 4);
    bool inverted = r->dae->habits->dae_transparency_inverted;
    /* With no mode, a factor of 0 is from an exporter that takes the word as it sounds. */
    if (isnan(factor) || (!inverted && factor == 0 && !*mode && rgba[3] == 1))
        factor = 1;
    else if (inverted)
        factor = 1 - factor;
    bool by_color = g_str_has_prefix(mode, "RGB"), zero_is_opaque = g_str_has_suffix(mode, "ZERO");
    float amount = (float)factor *
                   (by_color ? bn_luminance(bn_v3((float)rgba[0], (float)rgba[1], (float)rgba[2]))
                             : (float)rgba[3]);
    read_map(r, transparent, BN_PHONG_ALPHA);
    bn_phong_map *map = &r->phong.maps[BN_PHONG_ALPHA];
    map->inverted = zero_is_opaque;
    r->phong.opacity = zero_is_opaque ? 1 - amount : amount;
    if (zero_is_opaque && bn_xml_child(transparent, "texture")) r->phong.opacity = 1;
}

static const known_material *read_material(bn_dae *dae, xmlNode *material) {
    if (material->_private) return material->_private;
    const char *name =
        bn_xml_attribute(material, *bn_xml_attribute(material, "name") ? "name" : "id");
    reading r = {dae,
                 bn_dae_find(dae, "effect",
                             bn_xml_attribute(bn_xml_child(material, "instance_effect"), "url")),
                 bn_phong_blank(name, dae->habits)};
    const xmlNode *technique = bn_xml_child(r.effect, "profile_COMMON/technique");
    const xmlNode *shader = bn_xml_child(technique, "phong") ?: bn_xml_child(technique, "blinn") ?: bn_xml_child(technique, "lambert") ?: bn_xml_child(technique, "constant");
    read_color(&r, bn_xml_child(shader, "diffuse"), &r.phong.diffuse);
    read_color(&r, bn_xml_child(shader, "specular"), &r.phong.specular);
    read_color(&r, bn_xml_child(shader, "emission"), &r.phong.emission);
    r.phong.shininess = (float)bn_xml_number(value_of(&r, bn_xml_child(shader, "shininess")), NAN);
    r.phong.map_replaces_color = true;
    read_map(&r, bn_xml_child(shader, "diffuse"), BN_PHONG_COLOR);
    read_map(&r, bn_xml_child(shader, "emission"), BN_PHONG_EMISSION);
    read_map(&r, bn_xml_descendant(r.effect, "bump"), BN_PHONG_BUMP);
    read_opacity(&r, shader);

    known_material *known = material->_private = bn_raw_alloc(dae->raw, 1, sizeof *known);
    *known = (known_material){bn_phong_add(dae->raw, &r.phong), r.texcoord};
    return known;
}

GHashTable *bn_dae_read_bindings(bn_dae *dae, const xmlNode *instance) {
    GHashTable *bindings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    BN_XML_EACH (use, instance, "bind_material/technique_common/instance_material") {
        xmlNode *material = bn_dae_find(dae, "material", bn_xml_attribute(use, "target"));
        if (!material) continue;
        const known_material *known = read_material(dae, material);
        bn_dae_binding binding = {known->index, -1};
        BN_XML_EACH (input, use, "bind_vertex_input")
            if (g_strcmp0(bn_xml_attribute(input, "semantic"), known->texcoord) == 0)
                binding.uv_set = strtol(bn_xml_attribute(input, "input_set"), NULL, 10);
        g_hash_table_insert(bindings, (char *)bn_xml_attribute(use, "symbol"),
                            g_memdup2(&binding, sizeof binding));
    }
    return bindings;
}

uint32_t bn_dae_material_for(bn_dae *dae, GHashTable *bindings, const char *symbol) {
    const bn_dae_binding *binding = g_hash_table_lookup(bindings, symbol);
    if (binding) return binding->material;
    xmlNode *material = bn_dae_find(dae, "material", symbol);
    if (material) return read_material(dae, material)->index;
    if (dae->plain_material == BN_NO_INDEX)
        dae->plain_material = bn_phong_add_plain(dae->raw, "DefaultMaterial", false);
    return dae->plain_material;
}
