/* Values from the JSON, whatever it really holds. */
#include "services/importer/gltf/document.h"

/* Past every array and buffer, yet a few can be added, or multiplied by a stride, in 64 bits. */
static const size_t TOO_LARGE = (size_t)1 << 48;

size_t bn_gltf_whole(const json_t *value, size_t absent) {
    if (!value || json_is_null(value)) return absent;
    double number = json_is_number(value) ? json_number_value(value) : -1;
    bool whole = number >= 0 && number < (double)TOO_LARGE && number == floor(number);
    return whole ? (size_t)number : TOO_LARGE;
}

size_t bn_gltf_size(const json_t *object, const char *key, size_t absent) {
    return bn_gltf_whole(json_object_get(object, key), absent);
}

double bn_gltf_number(const json_t *object, const char *key, double absent) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : absent;
}

bool bn_gltf_numbers(const json_t *object, const char *key, double *out, size_t count) {
    const json_t *array = json_object_get(object, key);
    for (size_t i = 0; i < count; i++)
        if (!json_is_number(json_array_get(array, i))) return false;
    for (size_t i = 0; i < count; i++) out[i] = json_number_value(json_array_get(array, i));
    return true;
}

bn_vec3 bn_gltf_rgb(const json_t *object, const char *key, float absent) {
    bn_point rgb = {{absent, absent, absent}};
    bn_gltf_numbers(object, key, rgb.at, 3);
    return bn_point_narrow(rgb);
}

const char *bn_gltf_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key)) ?: "";
}

const json_t *bn_gltf_extension(const json_t *object, const char *name) {
    const json_t *extension = json_object_get(json_object_get(object, "extensions"), name);
    return json_is_object(extension) ? extension : NULL;
}

size_t bn_gltf_count(const bn_gltf *gltf, const char *table) {
    return json_array_size(json_object_get(gltf->root, table));
}

const json_t *bn_gltf_item(const bn_gltf *gltf, const char *table, size_t index, bn_error *err) {
    const json_t *item = json_array_get(json_object_get(gltf->root, table), index);
    if (json_is_object(item)) return item;
    if (index < TOO_LARGE)
        bn_error_set(err, "%s[%zu] does not exist, so the index is out of range", table, index);
    else
        bn_error_set(err, "an index into \"%s\" is missing or invalid", table);
    return NULL;
}
