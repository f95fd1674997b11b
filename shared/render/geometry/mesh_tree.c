#include "shared/render/geometry/mesh_tree.h"

#include <stdio.h>
#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/render/geometry/embree.h"
#include "shared/render/math/directions.h"

static bool explain(enum RTCError error, bn_error *err) {
    if (error == RTC_ERROR_NONE) return true;
    if (error == RTC_ERROR_OUT_OF_MEMORY)
        return bn_fail(err, "not enough memory to trace this scene: raise the memory limit");
    if (error == RTC_ERROR_UNSUPPORTED_CPU)
        return bn_fail(err, "Embree does not support this processor");
    return bn_fail(err, "Embree failed with error %d", (int)error);
}

RTCDevice bn_mesh_tree_device_create(uint32_t threads, bn_error *err) {
    char settings[32];
    snprintf(settings, sizeof settings, "threads=%u", threads);
    RTCDevice device = rtcNewDevice(settings);
    if (!device) explain(rtcGetDeviceError(NULL), err);
    return device;
}

RTCDevice bn_mesh_tree_device_retain(RTCDevice device) {
    rtcRetainDevice(device);
    return device;
}

void bn_mesh_tree_device_release(RTCDevice device) {
    if (device) rtcReleaseDevice(device);
}

static void measure(bn_placed_mesh *placed) {
    const bn_vec3 *at = placed->mesh.positions;
    for (uint32_t i = 0; i < placed->mesh.vertex_count; i++)
        placed->reach = bn_highest(placed->reach, bn_abs(at[i]));
    double twice = 0;
    for (size_t i = 0; i < placed->mesh.triangle_count; i++) {
        const uint32_t *corner = &placed->mesh.indices[3 * i];
        twice += bn_length(
            bn_cross(bn_sub(at[corner[1]], at[corner[0]]), bn_sub(at[corner[2]], at[corner[0]])));
    }
    placed->area = (float)(twice / 2);
}

static float row_times(const double row[4], bn_vec3 p) {
    return (float)(row[0] * p.x + row[1] * p.y + row[2] * p.z + row[3]);
}

static void copy_positions(bn_placed_mesh *placed) {
    const double *m = placed->key.transform;
    /* One more, since Embree reads past the last. */
    placed->positions = bn_alloc((size_t)placed->mesh.vertex_count + 1, sizeof(bn_vec3));
    for (uint32_t i = 0; i < placed->mesh.vertex_count; i++) {
        bn_vec3 p = placed->mesh.positions[i];
        placed->positions[i] = bn_v3(row_times(m, p), row_times(m + 4, p), row_times(m + 8, p));
    }
    placed->mesh.positions = placed->positions;
    measure(placed);
}

static void measure_instance(bn_placed_mesh *placed) {
    const bn_placed_mesh *original = placed->prototype->meshes[0];
    double sizes[12], squares = 0;
    for (int i = 0; i < 12; i++) {
        sizes[i] = fabs(placed->key.transform[i]);
        if (i % 4 != 3) squares += sizes[i] * sizes[i];
    }
    placed->reach = bn_v3(row_times(sizes, original->reach), row_times(sizes + 4, original->reach),
                          row_times(sizes + 8, original->reach));
    placed->area = (float)(original->area * squares / 3);
}

static bn_placed_mesh *create_unplaced(bn_blob *blob, const bn_mesh *mesh) {
    bn_placed_mesh *placed = bn_alloc(1, sizeof *placed);
    placed->references = 1;
    placed->blob = bn_blob_retain(blob);
    placed->mesh = *mesh;
    return placed;
}

bn_placed_mesh *bn_placed_mesh_create(const bn_placement_key *key, bn_blob *blob,
                                      const bn_mesh *mesh, bn_mesh_tree *prototype) {
    bn_placed_mesh *placed = create_unplaced(blob, mesh);
    placed->key = *key;
    if (prototype) {
        placed->prototype = bn_mesh_tree_retain(prototype);
        measure_instance(placed);
    } else {
        copy_positions(placed);
    }
    return placed;
}

bn_placed_mesh *bn_placed_mesh_retain(bn_placed_mesh *placed) {
    atomic_fetch_add(&placed->references, 1);
    return placed;
}

void bn_placed_mesh_release(bn_placed_mesh *placed) {
    if (!placed || atomic_fetch_sub(&placed->references, 1) > 1) return;
    bn_mesh_tree_release(placed->prototype);
    bn_blob_release(placed->blob);
    free(placed->positions);
    free(placed);
}

static RTCGeometry triangles_of(RTCDevice device, const bn_mesh *mesh) {
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               mesh->positions, 0, sizeof(bn_vec3), mesh->vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh->indices,
                               0, 3 * sizeof(uint32_t), mesh->triangle_count);
    return geometry;
}

static RTCGeometry instance_of(RTCDevice device, const bn_placed_mesh *placed) {
    float transform[12];
    for (int i = 0; i < 12; i++) transform[i] = (float)placed->key.transform[i];
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(geometry, placed->prototype->scene);
    rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, transform);
    return geometry;
}

bn_mesh_tree *bn_mesh_tree_create(bn_placed_mesh *const *meshes, uint32_t count,
                                  bn_mesh_tree_options options, bn_error *err) {
    bn_mesh_tree *tree = bn_alloc(1, sizeof *tree);
    *tree = (bn_mesh_tree){.references = 1,
                           .scene = rtcNewScene(options.device),
                           .meshes = bn_alloc(count, sizeof(bn_placed_mesh *)),
                           .count = count};
    for (uint32_t i = 0; i < count; i++) {
        tree->meshes[i] = bn_placed_mesh_retain(meshes[i]);
        tree->size += bn_placed_mesh_size(meshes[i]);
        RTCGeometry geometry = meshes[i]->prototype
                                   ? instance_of(options.device, meshes[i])
                                   : triangles_of(options.device, &meshes[i]->mesh);
        rtcCommitGeometry(geometry);
        rtcAttachGeometryByID(tree->scene, geometry, i);
        rtcReleaseGeometry(geometry);
    }
    /* Unless it is robust, rays slip between triangles that share an edge. */
    rtcSetSceneFlags(tree->scene, BN_EMBREE_FILTERS_BY_QUERY | RTC_SCENE_FLAG_ROBUST |
                                      (options.compact ? RTC_SCENE_FLAG_COMPACT : 0));
    rtcSetSceneBuildQuality(tree->scene,
                            options.hasty ? RTC_BUILD_QUALITY_LOW : RTC_BUILD_QUALITY_MEDIUM);
    rtcCommitScene(tree->scene);
    if (explain(rtcGetDeviceError(options.device), err)) return tree;
    bn_mesh_tree_release(tree);
    return NULL;
}

bn_mesh_tree *bn_mesh_tree_create_prototype(bn_blob *blob, const bn_mesh *mesh,
                                            bn_mesh_tree_options options, bn_error *err) {
    bn_placed_mesh *original = create_unplaced(blob, mesh);
    measure(original);
    bn_mesh_tree *tree = bn_mesh_tree_create(&original, 1, options, err);
    bn_placed_mesh_release(original);
    return tree;
}

bn_mesh_tree *bn_mesh_tree_retain(bn_mesh_tree *tree) {
    atomic_fetch_add(&tree->references, 1);
    return tree;
}

void bn_mesh_tree_release(bn_mesh_tree *tree) {
    if (!tree || atomic_fetch_sub(&tree->references, 1) > 1) return;
    rtcReleaseScene(tree->scene);
    for (uint32_t i = 0; i < tree->count; i++) bn_placed_mesh_release(tree->meshes[i]);
    free(tree->meshes);
    free(tree);
}
