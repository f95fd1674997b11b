/* A primitive's triangles and vertices. */
#include <stdlib.h>
#include <string.h>

#include "services/importer/gltf/document.h"
#include "services/importer/gltf/draco.h"
#include "shared/base/memory.h"

enum { TRIANGLES = 4, STRIP, FAN };

static bool read_draco_triangles(bn_gltf_primitive *primitive, bn_error *err) {
    bn_raw_mesh *geometry = &primitive->geometry;
    bn_slice data;
    size_t view = bn_gltf_size(bn_gltf_draco_of(primitive->json), "bufferView", BN_GLTF_NONE);
    if (!bn_gltf_view(primitive->gltf, view, &data, err)) return false;
    primitive->draco =
        bn_draco_decode(data.data, data.size, &geometry->vertex_count, &geometry->triangle_count);
    if (!primitive->draco) return bn_fail(err, "its Draco data is damaged");
    if (!bn_raw_expect_triangles(primitive->gltf->raw, geometry->triangle_count, err)) return false;
    geometry->indices = bn_alloc(geometry->triangle_count, 3 * sizeof *geometry->indices);
    bn_draco_indices(primitive->draco, geometry->indices);
    return true;
}

/* Which of a primitive's indices is this corner of this triangle. */
static size_t corner_index(size_t mode, size_t triangle, size_t corner) {
    if (mode == FAN) return corner == 2 ? 0 : triangle + corner + 1;
    if (mode == STRIP) return triangle + (triangle % 2 && corner ? 3 - corner : corner);
    return 3 * triangle + corner;
}

static bool read_triangles(bn_gltf_primitive *primitive, size_t mode, bn_error *err) {
    bn_gltf *gltf = primitive->gltf;
    size_t accessor = bn_gltf_size(primitive->json, "indices", BN_GLTF_NONE), vertices = 0;
    if (!bn_gltf_accessor_count(gltf, bn_gltf_attribute_index(primitive->json, "POSITION"),
                                &vertices, err))
        return false;
    size_t count = vertices;
    if (accessor != BN_GLTF_NONE && !bn_gltf_accessor_count(gltf, accessor, &count, err))
        return false;
    size_t triangles = mode == TRIANGLES ? count / 3 : count < 2 ? 0 : count - 2;
    if (!bn_raw_expect_triangles(gltf->raw, triangles, err) ||
        !bn_limit_check(gltf->raw->options, BN_LIMIT_TRIANGLES, (double)vertices / 3, err))
        return false;

    uint32_t *listed =
        accessor == BN_GLTF_NONE ? NULL : bn_gltf_indices(gltf, accessor, count, err);
    if (accessor != BN_GLTF_NONE && !listed) return false;
    bn_raw_mesh *geometry = &primitive->geometry;
    *geometry = (bn_raw_mesh){.vertex_count = (uint32_t)vertices,
                              .triangle_count = (uint32_t)triangles,
                              .indices = listed,
                              .needs_welding = !listed};
    if (listed && mode == TRIANGLES) return true;
    geometry->indices = bn_alloc(triangles, 3 * sizeof *listed);
    for (size_t i = 0; i < 3 * triangles; i++) {
        size_t index = corner_index(mode, i / 3, i % 3);
        geometry->indices[i] = listed ? listed[index] : (uint32_t)index;
    }
    free(listed);
    return true;
}

static bool read_colors(bn_gltf_primitive *primitive, bn_error *err) {
    bn_raw_mesh *geometry = &primitive->geometry;
    float *rgba = NULL;
    bool ok = bn_gltf_attribute(primitive, "COLOR_0", 4, &rgba, err);
    if (ok && rgba) {
        geometry->colors = bn_alloc(geometry->vertex_count, sizeof *geometry->colors);
        for (size_t i = 0; i < geometry->vertex_count; i++) {
            const float *c = &rgba[4 * i];
            geometry->colors[i] = bn_vertex_color_of(bn_v3(c[0], c[1], c[2]), c[3]);
        }
    }
    free(rgba);
    return ok;
}

static bool read_into(bn_gltf_primitive *primitive, const char *name, size_t width, void *array,
                      bn_error *err) {
    float *values = NULL;
    bool ok = bn_gltf_attribute(primitive, name, width, &values, err);
    memcpy(array, &values, sizeof values);
    return ok;
}

static bool read_vertices(bn_gltf_primitive *primitive, const bn_gltf_material *material,
                          bn_error *err) {
    bn_raw_mesh *geometry = &primitive->geometry;
    for (uint32_t slot = 0; slot < material->uv_count; slot++) {
        char name[32];
        snprintf(name, sizeof name, "TEXCOORD_%zu", material->uv_sets[slot]);
        if (!read_into(primitive, name, 2, &geometry->uvs[slot], err)) return false;
    }
    return read_into(primitive, "POSITION", 3, &geometry->positions, err) &&
           read_into(primitive, "NORMAL", 3, &geometry->normals, err) &&
           read_into(primitive, "TANGENT", 4, &geometry->tangents, err) &&
           read_colors(primitive, err);
}

static bool add_mesh(bn_gltf *gltf, const json_t *json, const bn_gltf_material *material,
                     const json_t *weights, size_t skin, uint32_t *mesh, bn_error *err) {
    bn_gltf_primitive primitive = {.gltf = gltf, .json = json};
    size_t mode = bn_gltf_size(json, "mode", TRIANGLES);
    bool ok = (bn_gltf_draco_of(json) ? read_draco_triangles(&primitive, err)
                                      : read_triangles(&primitive, mode, err)) &&
              read_vertices(&primitive, material, err) && bn_gltf_morph(&primitive, weights, err) &&
              (skin == BN_GLTF_NONE || bn_gltf_skin(&primitive, skin, err));
    bn_draco_destroy(primitive.draco);
    if (ok)
        *mesh = bn_raw_add_mesh(gltf->raw, primitive.geometry);
    else
        bn_raw_mesh_free(&primitive.geometry);
    return ok;
}

/* Equal for primitives that give the same mesh, though their materials differ. */
static char *describe(const json_t *primitive, const bn_gltf_material *material,
                      const json_t *weights, size_t skin) {
    json_t *key = json_pack("[O O? I I I I]", primitive, weights, (json_int_t)skin,
                            (json_int_t)material->uv_count, (json_int_t)material->uv_sets[0],
                            (json_int_t)material->uv_sets[1]);
    json_array_set_new(key, 0, json_copy(json_array_get(key, 0)));
    json_object_del(json_array_get(key, 0), "material");
    char *text = json_dumps(key, JSON_COMPACT);
    json_decref(key);
    return text;
}

static size_t material_of(const bn_gltf *gltf, const json_t *primitive) {
    const json_t *mappings =
        json_object_get(bn_gltf_extension(primitive, "KHR_materials_variants"), "mappings");
    for (size_t i = 0; gltf->variant != BN_GLTF_NONE && i < json_array_size(mappings); i++) {
        const json_t *mapping = json_array_get(mappings, i);
        const json_t *variants = json_object_get(mapping, "variants");
        for (size_t k = 0; k < json_array_size(variants); k++)
            if (bn_gltf_whole(json_array_get(variants, k), BN_GLTF_NONE) == gltf->variant)
                return bn_gltf_size(mapping, "material", BN_GLTF_NONE);
    }
    return bn_gltf_size(primitive, "material", BN_GLTF_NONE);
}

bool bn_gltf_read_primitive(bn_gltf *gltf, const json_t *primitive, const json_t *weights,
                            size_t skin, bn_placement *out, bn_error *err) {
    size_t mode = bn_gltf_size(primitive, "mode", TRIANGLES);
    if (mode > FAN) return bn_fail(err, "a primitive has an invalid mode");
    out->mesh = UINT32_MAX;
    if (mode < TRIANGLES || bn_gltf_attribute_index(primitive, "POSITION") == BN_GLTF_NONE) {
        bn_raw_note(gltf->raw, BN_NOTE_POINTS_AND_LINES);
        return true;
    }
    size_t index = material_of(gltf, primitive);
    if (index == BN_GLTF_NONE)
        index = bn_gltf_count(gltf, "materials");
    else if (!bn_gltf_item(gltf, "materials", index, err))
        return false;
    const bn_gltf_material *material = &gltf->materials[index];
    out->material = material->index;

    char *key = describe(primitive, material, weights, skin);
    bool ok = bn_name_index_find(gltf->meshes_read, key, &out->mesh) ||
              add_mesh(gltf, primitive, material, weights, skin, &out->mesh, err);
    if (ok) bn_name_index_set(gltf->meshes_read, key, out->mesh);
    free(key);
    return ok;
}
