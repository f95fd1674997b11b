/* A primitive's attributes, whether they are plain or compressed by Draco. */
#include "services/importer/gltf/document.h"
#include "services/importer/gltf/draco.h"
#include "shared/base/memory.h"

const json_t *bn_gltf_draco_of(const json_t *primitive) {
    return bn_gltf_extension(primitive, "KHR_draco_mesh_compression");
}

size_t bn_gltf_attribute_index(const json_t *owner, const char *name) {
    return bn_gltf_size(json_object_get(owner, "attributes"), name, BN_GLTF_NONE);
}

bool bn_gltf_attribute(const bn_gltf_primitive *primitive, const char *name, size_t width,
                       float **out, bn_error *err) {
    size_t accessor = bn_gltf_attribute_index(primitive->json, name),
           count = primitive->geometry.vertex_count;
    size_t compressed = bn_gltf_attribute_index(bn_gltf_draco_of(primitive->json), name);
    *out = NULL;
    if (accessor == BN_GLTF_NONE) return true;
    if (compressed == BN_GLTF_NONE) {
        *out = bn_gltf_floats(primitive->gltf, accessor, count, width, err);
        return *out != NULL;
    }
    float scale = bn_gltf_accessor_scale(bn_gltf_item(primitive->gltf, "accessors", accessor, err));
    *out = bn_alloc(count, width * sizeof **out);
    return bn_draco_attribute(primitive->draco, compressed, scale, width, *out) ||
           bn_fail(err, "its Draco data lacks the attribute %s", name);
}
