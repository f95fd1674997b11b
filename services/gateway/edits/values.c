#include "services/gateway/edits/values.h"

#include "shared/base/color.h"

double bn_edit_number(const json_t *object, const char *key, double absent) {
    const json_t *value = json_object_get(object, key);
    return value ? json_number_value(value) : absent;
}

const char *bn_edit_text(const json_t *object, const char *key, const char *absent) {
    const json_t *value = json_object_get(object, key);
    return value ? json_string_value(value) : absent;
}

bn_vec3 bn_json_triple(const json_t *array) {
    return bn_v3((float)json_number_value(json_array_get(array, 0)),
                 (float)json_number_value(json_array_get(array, 1)),
                 (float)json_number_value(json_array_get(array, 2)));
}

json_t *bn_triple_json(bn_vec3 value) { return json_pack("[fff]", value.x, value.y, value.z); }

bn_vec3 bn_edit_direction(const json_t *object, const char *key, bn_vec3 absent) {
    const json_t *value = json_object_get(object, key);
    return value ? bn_normalize(bn_json_triple(value)) : absent;
}

Bn__Vec3 bn_json_point(const json_t *array) {
    return bn_vec3_message(json_number_value(json_array_get(array, 0)),
                           json_number_value(json_array_get(array, 1)),
                           json_number_value(json_array_get(array, 2)));
}

json_t *bn_point_json(Bn__Vec3 point) { return json_pack("[fff]", point.x, point.y, point.z); }

bn_vec3 bn_level_axis(bn_vec3 facing) {
    bn_vec3 level = bn_cross(bn_v3(0, 1, 0), facing);
    return bn_length(level) > 1e-4f ? bn_normalize(level) : bn_v3(1, 0, 0);
}

bn_vec3 bn_turned(bn_vec3 v, bn_vec3 axis, double degrees) {
    double angle = degrees * M_PI / 180;
    return bn_add_scaled(bn_scale(v, (float)cos(angle)), bn_cross(axis, v), (float)sin(angle));
}

float bn_edit_dimming(const json_t *edit) {
    if (json_is_false(json_object_get(edit, "on"))) return 0;
    return (float)bn_edit_number(edit, "dimmer", 1);
}

bn_vec3 bn_edit_tint(const json_t *edit, const char *kelvin_key, const char *color_key,
                     bn_vec3 absent) {
    const json_t *kelvin = json_object_get(edit, kelvin_key);
    if (kelvin) return bn_rgb_from_kelvin((float)json_number_value(kelvin));
    const json_t *given = json_object_get(edit, color_key);
    bn_vec3 color = given ? bn_json_triple(given) : absent;
    float luminance = bn_luminance(color);
    return luminance > 1e-20f ? bn_scale(color, 1 / luminance) : bn_splat(0);
}

json_t *bn_tint_json(bn_vec3 tint) {
    float largest = bn_max(bn_max_component(tint), 1e-20f);
    return bn_triple_json(bn_v3(tint.x / largest, tint.y / largest, tint.z / largest));
}
