#include "services/importer/raw/raw_mesh.h"

#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"

static const size_t ATTRIBUTE_BYTES[BN_RAW_MESH_ATTRIBUTES] = {
    sizeof(bn_vec3), sizeof(bn_vec3), sizeof(bn_tangent),
    sizeof(bn_vec2), sizeof(bn_vec2), sizeof(bn_vertex_color),
};

void bn_raw_mesh_free(bn_raw_mesh *geometry) {
    for (int a = 0; a < BN_RAW_MESH_ATTRIBUTES; a++) free(geometry->attributes[a]);
    free(geometry->indices);
    *geometry = (bn_raw_mesh){0};
}

bn_mesh bn_raw_mesh_view(const bn_raw_mesh *geometry) {
    return (bn_mesh){
        .vertex_count = geometry->vertex_count,
        .triangle_count = geometry->triangle_count,
        .positions = geometry->positions,
        .indices = geometry->indices,
        .normals = geometry->normals,
        .tangents = geometry->tangents,
        .uvs = {geometry->uvs[0], geometry->uvs[1]},
        .colors = geometry->colors,
    };
}

static uint16_t quantize(float x) { return (uint16_t)lrintf(bn_clamp(x, 0, 1) * UINT16_MAX); }

bn_vertex_color bn_vertex_color_of(bn_vec3 linear, float alpha) {
    return (bn_vertex_color){quantize(linear.x), quantize(linear.y), quantize(linear.z),
                             quantize(alpha)};
}

bn_point bn_raw_mesh_area_vector(const bn_raw_mesh *geometry, size_t triangle) {
    const uint32_t *corners = &geometry->indices[3 * triangle];
    bn_vec3 first = geometry->positions[corners[0]];
    bn_vec3 u = bn_sub(geometry->positions[corners[1]], first);
    bn_vec3 v = bn_sub(geometry->positions[corners[2]], first);
    return (bn_point){{(double)u.y * v.z - (double)u.z * v.y, (double)u.z * v.x - (double)u.x * v.z,
                       (double)u.x * v.y - (double)u.y * v.x}};
}

void bn_raw_mesh_gather(bn_raw_mesh *geometry, const uint32_t *sources, uint32_t count) {
    for (int a = 0; a < BN_RAW_MESH_ATTRIBUTES; a++) {
        uint8_t *old = geometry->attributes[a];
        if (!old) continue;
        size_t size = ATTRIBUTE_BYTES[a];
        uint8_t *gathered = geometry->attributes[a] = bn_resize(NULL, count, size);
        for (size_t i = 0; i < count; i++)
            memcpy(gathered + i * size, old + sources[i] * size, size);
        free(old);
    }
    geometry->vertex_count = count;
}

/* Gives each vertex its new number, or UINT32_MAX if it is unused, and returns how many remain. */
static size_t renumber(const bn_raw_mesh *geometry, uint32_t *numbers) {
    size_t corners = 3 * (size_t)geometry->triangle_count;
    if (!geometry->needs_welding)
        return meshopt_optimizeVertexFetchRemap(numbers, geometry->indices, corners,
                                                geometry->vertex_count);
    struct meshopt_Stream streams[BN_RAW_MESH_ATTRIBUTES];
    size_t count = 0;
    for (int a = 0; a < BN_RAW_MESH_ATTRIBUTES; a++)
        if (geometry->attributes[a])
            streams[count++] = (struct meshopt_Stream){geometry->attributes[a], ATTRIBUTE_BYTES[a],
                                                       ATTRIBUTE_BYTES[a]};
    return meshopt_generateVertexRemapMulti(numbers, geometry->indices, corners,
                                            geometry->vertex_count, streams, count);
}

void bn_raw_mesh_compact(bn_raw_mesh *geometry) {
    if (geometry->triangle_count == 0) {
        bn_raw_mesh_free(geometry);
        return;
    }
    uint32_t *numbers = bn_resize(NULL, geometry->vertex_count, sizeof *numbers);
    size_t count = renumber(geometry, numbers);
    if (count < geometry->vertex_count) {
        uint32_t *sources = bn_alloc(count, sizeof *sources);
        for (size_t i = 0; i < 3 * (size_t)geometry->triangle_count; i++) {
            uint32_t old = geometry->indices[i];
            sources[numbers[old]] = old;
            geometry->indices[i] = numbers[old];
        }
        bn_raw_mesh_gather(geometry, sources, (uint32_t)count);
        free(sources);
    }
    free(numbers);
    geometry->needs_welding = false;
}
