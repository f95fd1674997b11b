#include "services/importer/gltf/draco.h"

#include <draco/compression/decode.h>

struct bn_draco_mesh {
    draco::Mesh mesh;
};

bn_draco_mesh *bn_draco_decode(const uint8_t *data, size_t size, uint32_t *vertex_count,
                               uint32_t *triangle_count) try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(data), size);
    auto result = std::make_unique<bn_draco_mesh>();
    if (!draco::Decoder().DecodeBufferToGeometry(&buffer, &result->mesh).ok()) return nullptr;
    *vertex_count = result->mesh.num_points();
    *triangle_count = result->mesh.num_faces();
    return result.release();
} catch (const std::exception &) {
    return nullptr;
}

void bn_draco_indices(const bn_draco_mesh *mesh, uint32_t *out) {
    for (draco::FaceIndex face(0); face < mesh->mesh.num_faces(); ++face)
        for (draco::PointIndex corner : mesh->mesh.face(face)) *out++ = corner.value();
}

bool bn_draco_attribute(bn_draco_mesh *mesh, size_t id, float scale, size_t width, float *out) {
    int index = id <= UINT32_MAX ? mesh->mesh.GetAttributeIdByUniqueId(id) : -1;
    if (index < 0) return false;
    draco::PointAttribute *attribute = mesh->mesh.attribute(index);
    attribute->set_normalized(false); // The accessor has the last word on that.
    size_t stored = attribute->num_components();
    for (draco::PointIndex point(0); point < mesh->mesh.num_points(); ++point, out += width) {
        draco::AttributeValueIndex value = attribute->mapped_index(point);
        if (value.value() >= attribute->size() ||
            !attribute->ConvertValue(value, static_cast<int8_t>(width), out))
            return false;
        for (size_t i = 0; i < width; i++) out[i] = i < stored ? out[i] * scale : 1;
    }
    return true;
}

void bn_draco_destroy(bn_draco_mesh *mesh) { delete mesh; }
