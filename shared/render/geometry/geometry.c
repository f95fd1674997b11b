#include "shared/render/geometry/geometry.h"

#include <stdlib.h>

#include "shared/base/memory.h"

enum {
    /* Rays cross one flat hierarchy faster than nested ones, so meshes that are used several times
     * are copied too, until the copies add this many triangles. */
    COPY_BUDGET = 250000,
    COMPACT_ABOVE = 2000000, /* Triangles in memory. */
};

typedef struct {
    uint64_t uses;
    bool instanced;
    bn_vec3 reach; /* In the mesh's own space. */
} mesh_plan;

static bn_vec3 reach_of(const bn_vec3 *positions, uint32_t count) {
    bn_vec3 reach = {0};
    for (uint32_t i = 0; i < count; i++) reach = bn_highest(reach, bn_abs(positions[i]));
    return reach;
}

/* Returns the number of triangles that the hierarchies will hold. */
static uint64_t plan_meshes(const bn_scene *scene, mesh_plan *plans) {
    const Bn__Manifest *manifest = scene->manifest;
    for (size_t i = 0; i < manifest->n_instances; i++) plans[manifest->instances[i]->mesh].uses++;
    uint64_t originals = 0, copies = 0;
    for (size_t i = 0; i < manifest->n_meshes; i++) {
        const bn_mesh *mesh = &scene->meshes[i];
        if (plans[i].uses == 0) continue;
        uint64_t extra = (plans[i].uses - 1) * mesh->triangle_count;
        originals += mesh->triangle_count;
        plans[i].instanced = copies + extra > COPY_BUDGET;
        if (plans[i].instanced)
            plans[i].reach = reach_of(mesh->positions, mesh->vertex_count);
        else
            copies += extra;
    }
    return originals + copies;
}

/* Returns the determinant. */
static float set_transform(bn_part *part, const double m[12]) {
    bn_vec3 x = bn_v3((float)m[0], (float)m[4], (float)m[8]);
    bn_vec3 y = bn_v3((float)m[1], (float)m[5], (float)m[9]);
    bn_vec3 z = bn_v3((float)m[2], (float)m[6], (float)m[10]);
    float determinant = bn_dot(x, bn_cross(y, z)), sign = determinant < 0 ? -1 : 1;
    part->handedness = sign;
    part->axes = (bn_frame){x, y, z};
    part->normals = (bn_frame){bn_scale(bn_cross(y, z), sign), bn_scale(bn_cross(z, x), sign),
                               bn_scale(bn_cross(x, y), sign)};
    part->translation = bn_v3((float)m[3], (float)m[7], (float)m[11]);
    return determinant;
}

static float row_times(const double row[4], bn_vec3 p) {
    return (float)(row[0] * p.x + row[1] * p.y + row[2] * p.z + row[3]);
}

static void add_copy(bn_geometry *geometry, uint32_t index, const double m[12]) {
    bn_part *part = &geometry->parts[index];
    bn_mesh copy = *part->mesh;
    part->placed = bn_alloc((size_t)copy.vertex_count + 1, sizeof *part->placed); /* Padded. */
    for (uint32_t i = 0; i < copy.vertex_count; i++) {
        bn_vec3 p = copy.positions[i];
        part->placed[i] = bn_v3(row_times(m, p), row_times(m + 4, p), row_times(m + 8, p));
    }
    part->reach = reach_of(part->placed, copy.vertex_count);
    copy.positions = part->placed;
    bn_bvh_add_mesh(geometry->bvh, index, &copy);
}

static void add_instance(bn_geometry *geometry, uint32_t index, const double m[12],
                         const bn_bvh *prototype, bn_vec3 mesh_reach) {
    bn_part *part = &geometry->parts[index];
    bn_frame sizes = {bn_abs(part->axes.x), bn_abs(part->axes.y), bn_abs(part->axes.z)};
    part->reach = bn_add(bn_out_of_frame(sizes, mesh_reach), bn_abs(part->translation));
    float transform[12];
    for (int i = 0; i < 12; i++) transform[i] = (float)m[i];
    bn_bvh_add_instance(geometry->bvh, index, prototype, transform);
}

static void add_part(bn_geometry *geometry, uint32_t index, const mesh_plan *plans) {
    const Bn__Instance *instance = geometry->scene->manifest->instances[index];
    bn_part *part = &geometry->parts[index];
    part->mesh = &geometry->scene->meshes[instance->mesh];
    part->material = instance->material;
    double m[12];
    for (int i = 0; i < 12; i++) m[i] = instance->transform[i];
    m[3] -= geometry->origin.x, m[7] -= geometry->origin.y, m[11] -= geometry->origin.z;
    bool invertible = isnormal(set_transform(part, m));
    const mesh_plan *plan = &plans[instance->mesh];
    if (plan->instanced && invertible)
        add_instance(geometry, index, m, geometry->prototypes[instance->mesh], plan->reach);
    else
        add_copy(geometry, index, m);
}

static bool build(bn_geometry *geometry, bn_error *err) {
    const bn_scene *scene = geometry->scene;
    mesh_plan *plans = bn_alloc(scene->manifest->n_meshes, sizeof *plans);
    bool compact = plan_meshes(scene, plans) > COMPACT_ABOVE, ok = true;
    for (size_t i = 0; ok && i < scene->manifest->n_meshes; i++) {
        if (!plans[i].instanced) continue;
        geometry->prototypes[i] = bn_bvh_create_beside(geometry->bvh);
        bn_bvh_add_mesh(geometry->prototypes[i], 0, &scene->meshes[i]);
        ok = bn_bvh_build(geometry->prototypes[i], compact, err);
    }
    for (uint32_t i = 0; ok && i < geometry->part_count; i++) add_part(geometry, i, plans);
    free(plans);
    return ok && bn_bvh_build(geometry->bvh, compact, err);
}

bn_geometry *bn_geometry_create(const Bn__BlobRef *manifest, bn_blob_source source,
                                uint32_t threads, bn_error *err) {
    bn_scene *scene = bn_scene_load(manifest, source, err);
    if (!scene) return NULL;
    bn_geometry *geometry = bn_alloc(1, sizeof *geometry);
    *geometry = (bn_geometry){
        .references = 1,
        .scene = scene,
        .origin = bn_manifest_origin(scene->manifest),
        .parts = bn_alloc(scene->manifest->n_instances, sizeof(bn_part)),
        .part_count = (uint32_t)scene->manifest->n_instances,
        .bvh = bn_bvh_create(threads, err),
        .prototypes = bn_alloc(scene->manifest->n_meshes, sizeof(bn_bvh *)),
    };
    if (geometry->bvh && build(geometry, err)) return geometry;
    bn_geometry_release(geometry);
    return NULL;
}

bn_geometry *bn_geometry_retain(bn_geometry *geometry) {
    atomic_fetch_add(&geometry->references, 1);
    return geometry;
}

void bn_geometry_release(bn_geometry *geometry) {
    if (!geometry || atomic_fetch_sub(&geometry->references, 1) > 1) return;
    bn_bvh_destroy(geometry->bvh);
    for (size_t i = 0; i < geometry->scene->manifest->n_meshes; i++)
        bn_bvh_destroy(geometry->prototypes[i]);
    for (uint32_t i = 0; i < geometry->part_count; i++) free(geometry->parts[i].placed);
    free(geometry->prototypes);
    free(geometry->parts);
    bn_scene_destroy(geometry->scene);
    free(geometry);
}
