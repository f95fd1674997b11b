/* Morph targets at their default weights, and skins with their joints where the nodes put them. */
#include <stdlib.h>

#include "services/importer/gltf/document.h"
#include "shared/base/memory.h"

enum { INFLUENCES = 4, MAX_INFLUENCE_SETS = 8 };

/* `values` holds `stride` floats a vertex, of which the first three move. */
static bool add_target(bn_gltf_primitive *primitive, const json_t *target, const char *name,
                       float weight, float *values, size_t stride, bn_error *err) {
    size_t accessor = bn_gltf_size(target, name, BN_GLTF_NONE);
    size_t count = primitive->geometry.vertex_count;
    if (accessor == BN_GLTF_NONE || !values) return true;
    float *offsets = bn_gltf_floats(primitive->gltf, accessor, count, 3, err);
    if (!offsets) return false;
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < 3; c++) values[i * stride + c] += weight * offsets[3 * i + c];
    free(offsets);
    return true;
}

bool bn_gltf_morph(bn_gltf_primitive *primitive, const json_t *weights, bn_error *err) {
    bn_raw_mesh *g = &primitive->geometry;
    size_t i = 0;
    const json_t *target = NULL;
    json_array_foreach (json_object_get(primitive->json, "targets"), i, target) {
        float weight = (float)json_number_value(json_array_get(weights, i));
        if (weight == 0) continue;
        if (!add_target(primitive, target, "POSITION", weight, (float *)g->positions, 3, err) ||
            !add_target(primitive, target, "NORMAL", weight, (float *)g->normals, 3, err) ||
            !add_target(primitive, target, "TANGENT", weight, (float *)g->tangents, 4, err))
            return false;
    }
    return true;
}

/* For each joint, from the mesh to the world. */
static bn_affine *read_joints(bn_gltf *gltf, const json_t *skin, size_t *count, bn_error *err) {
    const json_t *nodes = json_object_get(skin, "joints");
    *count = json_array_size(nodes);
    size_t accessor = bn_gltf_size(skin, "inverseBindMatrices", BN_GLTF_NONE);
    float *binds =
        accessor == BN_GLTF_NONE ? NULL : bn_gltf_floats(gltf, accessor, *count, 16, err);
    if (accessor != BN_GLTF_NONE && !binds) return NULL;

    bn_affine *joints = bn_alloc(*count, sizeof *joints);
    for (size_t i = 0; i < *count; i++) {
        size_t node = bn_gltf_whole(json_array_get(nodes, i), BN_GLTF_NONE);
        if (!bn_gltf_item(gltf, "nodes", node, err)) {
            free(joints);
            joints = NULL;
            break;
        }
        double columns[16];
        for (int k = 0; k < 16; k++) columns[k] = binds ? binds[16 * i + k] : (float)(k % 5 == 0);
        bn_affine bind = bn_affine_from_columns(columns);
        joints[i] = bn_affine_multiply(&gltf->world[node], &bind);
    }
    free(binds);
    return joints;
}

/* Adds the influences in JOINTS_n and WEIGHTS_n, if there are any. */
static bool add_influences(const bn_gltf_primitive *primitive, int set, const bn_affine *joints,
                           size_t joint_count, bn_blend *blends, bn_error *err) {
    char joints_name[32], weights_name[32];
    snprintf(joints_name, sizeof joints_name, "JOINTS_%d", set);
    snprintf(weights_name, sizeof weights_name, "WEIGHTS_%d", set);
    float *indices = NULL, *weights = NULL;
    bool ok = bn_gltf_attribute(primitive, joints_name, INFLUENCES, &indices, err) &&
              bn_gltf_attribute(primitive, weights_name, INFLUENCES, &weights, err);
    size_t count = indices && weights ? INFLUENCES * (size_t)primitive->geometry.vertex_count : 0;
    for (size_t i = 0; ok && i < count; i++) {
        if (!(weights[i] > 0)) continue;
        ok = (indices[i] >= 0 && indices[i] < (double)joint_count) ||
             bn_fail(err, "a vertex's joint is out of range");
        if (ok) bn_blend_add(&blends[i / INFLUENCES], &joints[(size_t)indices[i]], weights[i]);
    }
    free(weights);
    free(indices);
    return ok;
}

static void move_vertex(bn_raw_mesh *geometry, size_t i, const bn_blend *blend) {
    bn_affine pose = bn_blend_mean(blend, &BN_AFFINE_IDENTITY);
    bn_point moved = bn_affine_point(&pose, bn_point_of(geometry->positions[i]));
    geometry->positions[i] = bn_point_narrow(moved);
    if (geometry->normals) geometry->normals[i] = bn_affine_normal(&pose, geometry->normals[i]);
    if (geometry->tangents)
        geometry->tangents[i].direction =
            bn_affine_direction(&pose, geometry->tangents[i].direction);
}

bool bn_gltf_skin(bn_gltf_primitive *primitive, size_t index, bn_error *err) {
    const json_t *skin = bn_gltf_item(primitive->gltf, "skins", index, err);
    size_t joint_count = 0, vertices = primitive->geometry.vertex_count;
    bn_affine *joints = skin ? read_joints(primitive->gltf, skin, &joint_count, err) : NULL;
    if (!joints) return false;
    bn_blend *blends = bn_alloc(vertices, sizeof *blends);
    bool ok = true;
    for (int set = 0; ok && set < MAX_INFLUENCE_SETS; set++)
        ok = add_influences(primitive, set, joints, joint_count, blends, err);
    for (size_t i = 0; ok && i < vertices; i++) move_vertex(&primitive->geometry, i, &blends[i]);
    free(blends);
    free(joints);
    return ok;
}
