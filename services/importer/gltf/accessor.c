/* Accessors of every layout: interleaved, quantized, sparse, or with no data at all. */
#include <stdlib.h>
#include <string.h>

#include "services/importer/gltf/document.h"
#include "shared/base/memory.h"

enum { INT8 = 5120, UINT8, INT16, UINT16, UINT32 = 5125, FLOAT };
enum { MAX_STRIDE = 1 << 12 };

typedef struct {
    const uint8_t *data;
    size_t type, width, stride;
} strided;

/* Copies one item of `from` to `to`, which holds `width` values of four bytes. */
typedef void item_reader(const strided *from, size_t item, void *to, size_t width);

static size_t component_bytes(size_t type) {
    if (type == INT8 || type == UINT8) return 1;
    if (type == INT16 || type == UINT16) return 2;
    return type == UINT32 || type == FLOAT ? 4 : 0;
}

static size_t width_of(const json_t *accessor) {
    static const char *const TYPES[] = {
        [1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    for (size_t width = 1; width < BN_COUNT(TYPES); width++)
        if (TYPES[width] && strcmp(bn_gltf_text(accessor, "type"), TYPES[width]) == 0) return width;
    return 0;
}

static inline double component(const strided *from, size_t item, size_t index) {
    const uint8_t *at = from->data + item * from->stride;
    union {
        int16_t int16;
        uint16_t uint16;
        uint32_t uint32;
        float real;
    } value;
    switch (from->type) {
    case INT8: return (int8_t)at[index];
    case UINT8: return at[index];
    case INT16: return memcpy(&value, at + 2 * index, 2), value.int16;
    case UINT16: return memcpy(&value, at + 2 * index, 2), value.uint16;
    case UINT32: return memcpy(&value, at + 4 * index, 4), value.uint32;
    default: return memcpy(&value, at + 4 * index, 4), value.real;
    }
}

static void read_floats(const strided *from, size_t item, void *to, size_t width) {
    for (size_t i = 0; i < width && i < from->width; i++)
        ((float *)to)[i] = (float)component(from, item, i);
}

static void read_index(const strided *from, size_t item, void *to, size_t width) {
    double index = component(from, item, 0);
    *(uint32_t *)to = index >= 0 && index < UINT32_MAX ? (uint32_t)index : UINT32_MAX;
}

/* Completes *array from an object with a bufferView and a byteOffset. */
static bool locate(bn_gltf *gltf, const json_t *object, size_t count, strided *array,
                   bn_error *err) {
    size_t index = bn_gltf_size(object, "bufferView", BN_GLTF_NONE);
    size_t item_bytes = component_bytes(array->type) * array->width;
    if (item_bytes == 0) return bn_fail(err, "it has an invalid type or componentType");
    bn_slice view;
    if (!bn_gltf_view(gltf, index, &view, err)) return false;
    const json_t *view_json = bn_gltf_item(gltf, "bufferViews", index, err);
    array->stride = bn_gltf_size(view_json, "byteStride", 0) ?: item_bytes;
    if (array->stride < item_bytes || array->stride > MAX_STRIDE)
        return bn_fail(err, "its byteStride is invalid");
    size_t offset = bn_gltf_size(object, "byteOffset", 0);
    if (offset + (count ? (count - 1) * array->stride + item_bytes : 0) > view.size)
        return bn_fail(err, "it reaches past the end of its buffer view");
    array->data = view.data + offset;
    return true;
}

static bool apply_sparse(bn_gltf *gltf, const json_t *sparse, strided values, item_reader *read,
                         uint32_t *out, size_t count, size_t width, bn_error *err) {
    const json_t *where = json_object_get(sparse, "indices");
    size_t changes = bn_gltf_size(sparse, "count", 0);
    strided items = {.type = bn_gltf_size(where, "componentType", 0), .width = 1};
    if (!locate(gltf, where, changes, &items, err) ||
        !locate(gltf, json_object_get(sparse, "values"), changes, &values, err))
        return false;
    for (size_t i = 0; i < changes; i++) {
        uint32_t item;
        read_index(&items, i, &item, 1);
        if (item >= count) return bn_fail(err, "a sparse index is out of range");
        read(&values, i, out + item * width, width);
    }
    return true;
}

static void *read_accessor(bn_gltf *gltf, const json_t *accessor, size_t count, size_t width,
                           item_reader *read, bn_error *err) {
    strided from = {.type = bn_gltf_size(accessor, "componentType", 0),
                    .width = width_of(accessor)};
    if (from.width != width && !(width == 4 && from.width == 3)) {
        bn_error_set(err, "its type does not suit its use");
        return NULL;
    }
    if (bn_gltf_size(accessor, "count", 0) < count) {
        bn_error_set(err, "its count is lower than the %zu that are needed", count);
        return NULL;
    }
    if (json_object_get(accessor, "bufferView") && !locate(gltf, accessor, count, &from, err))
        return NULL;

    uint32_t *out = bn_alloc(count, width * sizeof *out);
    for (size_t i = 0; from.data && i < count; i++) read(&from, i, out + i * width, width);
    const json_t *sparse = json_object_get(accessor, "sparse");
    if (!sparse || apply_sparse(gltf, sparse, from, read, out, count, width, err)) return out;
    free(out);
    return NULL;
}

bool bn_gltf_accessor_count(const bn_gltf *gltf, size_t index, size_t *count, bn_error *err) {
    const json_t *accessor = bn_gltf_item(gltf, "accessors", index, err);
    *count = bn_gltf_size(accessor, "count", 0);
    return accessor != NULL;
}

float bn_gltf_accessor_scale(const json_t *accessor) {
    if (!json_is_true(json_object_get(accessor, "normalized"))) return 1;
    switch (bn_gltf_size(accessor, "componentType", 0)) {
    case INT8: return 1.0f / INT8_MAX;
    case UINT8: return 1.0f / UINT8_MAX;
    case INT16: return 1.0f / INT16_MAX;
    case UINT16: return 1.0f / UINT16_MAX;
    default: return 1;
    }
}

float *bn_gltf_floats(bn_gltf *gltf, size_t index, size_t count, size_t width, bn_error *err) {
    const json_t *accessor = bn_gltf_item(gltf, "accessors", index, err);
    if (!accessor) return NULL;
    float *values = read_accessor(gltf, accessor, count, width, read_floats, err);
    if (!values) {
        bn_error_prefix(err, "accessors[%zu]", index);
        return NULL;
    }
    float scale = bn_gltf_accessor_scale(accessor);
    for (size_t i = 0; scale != 1 && i < count * width; i++)
        values[i] = bn_max(values[i] * scale, -1);
    if (width_of(accessor) < width)
        for (size_t i = 0; i < count; i++) values[4 * i + 3] = 1;
    return values;
}

uint32_t *bn_gltf_indices(bn_gltf *gltf, size_t index, size_t count, bn_error *err) {
    const json_t *accessor = bn_gltf_item(gltf, "accessors", index, err);
    if (!accessor) return NULL;
    uint32_t *indices = read_accessor(gltf, accessor, count, 1, read_index, err);
    if (!indices) bn_error_prefix(err, "accessors[%zu]", index);
    return indices;
}
