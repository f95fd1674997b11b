#include "services/gateway/edits/material.h"

#include "services/gateway/edits/finish.h"
#include "services/gateway/edits/values.h"
#include "shared/base/message.h"

/* A material in a designer's terms. */
typedef struct {
    bn_vec3 color, emission_tint;
    float roughness, metallic, transmission;
    float emission_nits; /* Before dimming. */
} material_values;

static material_values edited_values(const Bn__Material *original, const json_t *edit) {
    const json_t *color = json_object_get(edit, "color");
    bn_vec3 emission = bn_rgb_or(original->emission, bn_splat(0));
    float nits = bn_luminance(emission);
    bn_finish base = bn_finish_of(original, edit);
    return (material_values){
        .color = color ? bn_json_triple(color) : base.color,
        .roughness = bn_edit_number(edit, "roughness", base.roughness),
        .metallic = bn_edit_number(edit, "metallic", base.metallic),
        .transmission = bn_edit_number(edit, "transmission", base.transmission),
        .emission_nits = bn_edit_number(edit, "emission_nits", nits),
        .emission_tint = bn_edit_tint(edit, "emission_kelvin", "emission_color",
                                      nits > 0 ? emission : bn_splat(1)),
    };
}

Bn__MaterialEdit *bn_material_edited(const Bn__Material *original, const json_t *edit,
                                     bn_edits_files files) {
    material_values material = edited_values(original, edit);
    Bn__Rgb color = bn_rgb_message(material.color);
    Bn__Rgb emission = bn_rgb_message(
        bn_scale(material.emission_tint, material.emission_nits * bn_edit_dimming(edit)));
    Bn__MaterialEdit message = BN__MATERIAL_EDIT__INIT;
    message.name = original->name;
    message.color = &color;
    message.emission = &emission;
    BN_SET(&message, roughness, material.roughness);
    BN_SET(&message, metallic, material.metallic);
    BN_SET(&message, transmission, material.transmission);
    Bn__MaterialEdit *result = bn_message_clone(&message);
    result->textures = bn_finish_textures(edit, files);
    return result;
}

bool bn_material_glows(const Bn__Material *original, const json_t *edit) {
    return edited_values(original, edit).emission_nits > 0;
}

json_t *bn_material_describe(const Bn__Material *original, const json_t *edit) {
    material_values material = edited_values(original, edit);
    // clang-format off
    json_t *description = json_pack("{ss sb so sf sf sf sb sf so sO? sb sf}",
        "name", original->name,
        "edited", edit != NULL,
        "color", bn_triple_json(material.color),
        "roughness", material.roughness,
        "metallic", material.metallic,
        "transmission", material.transmission,
        "emissive", material.emission_nits > 0,
        "emission_nits", material.emission_nits,
        "emission_color", bn_tint_json(material.emission_tint),
        "emission_kelvin", json_object_get(edit, "emission_kelvin"),
        "on", !json_is_false(json_object_get(edit, "on")),
        "dimmer", bn_edit_number(edit, "dimmer", 1));
    // clang-format on
    bn_finish_describe(original, edit, description);
    return description;
}
