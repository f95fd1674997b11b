/* The instance table, and the meshes and materials that it uses. */
#include <string.h>

#include "services/importer/compile/steps.h"
#include "shared/scene/check.h"

typedef struct {
    bn_compiling *c;
    bn_mesh_box *boxes; /* Of the raw scene's meshes. */
    /* For each of the raw scene's, 1 + its index in the manifest, or 0. */
    uint32_t *mesh_numbers, *material_numbers, *object_numbers;
    bn_raw_mesh **meshes; /* As the manifest's. */
    bn_point low, high;
} placing;

static uint32_t use_mesh(placing *p, uint32_t index) {
    Bn__Manifest *manifest = p->c->manifest;
    bn_raw_mesh *mesh = &p->c->raw->meshes.items[index];
    manifest->triangles += mesh->triangle_count;
    if (!p->mesh_numbers[index]) {
        p->meshes[manifest->n_meshes++] = mesh;
        p->mesh_numbers[index] = (uint32_t)manifest->n_meshes;
        BN_SET(manifest, distinct_triangles, manifest->distinct_triangles + mesh->triangle_count);
    }
    return p->mesh_numbers[index] - 1;
}

static uint32_t use_material(placing *p, uint32_t index) {
    Bn__Manifest *manifest = p->c->manifest;
    if (!p->material_numbers[index]) {
        manifest->materials[manifest->n_materials++] = p->c->raw->materials.items[index];
        p->material_numbers[index] = (uint32_t)manifest->n_materials;
    }
    return p->material_numbers[index] - 1;
}

static uint32_t use_object(placing *p, uint32_t index) {
    Bn__Manifest *manifest = p->c->manifest;
    if (!p->object_numbers[index]) {
        manifest->objects[manifest->n_objects++] = p->c->raw->objects.items[index];
        p->object_numbers[index] = (uint32_t)manifest->n_objects;
    }
    return p->object_numbers[index] - 1;
}

static void widen_bounds(placing *p, const bn_affine *transform, bn_mesh_box box) {
    for (int corner = 0; corner < 8; corner++) {
        bn_point at = {{(corner & 1 ? box.high : box.low).x, (corner & 2 ? box.high : box.low).y,
                        (corner & 4 ? box.high : box.low).z}};
        at = bn_affine_point(transform, at);
        for (int axis = 0; axis < 3; axis++) {
            p->low.at[axis] = fmin(p->low.at[axis], at.at[axis]);
            p->high.at[axis] = fmax(p->high.at[axis], at.at[axis]);
        }
    }
}

/* False if the placement cannot be used. Its transform is taken to the world, and borrowed. */
static bool place(placing *p, bn_placement *placement, Bn__Instance *out) {
    if (p->c->raw->meshes.items[placement->mesh].triangle_count == 0) return false;
    bn_affine *transform = &placement->transform;
    *transform = bn_affine_multiply(&p->c->to_world, transform);
    bn_affine_thicken(transform);
    double *rows = (double *)transform;
    if (!bn_transform_is_usable(rows) ||
        !bn_instance_is_in_reach(rows, p->boxes[placement->mesh])) {
        bn_raw_note(p->c->raw, "Dropped objects whose transform is zero, NaN or too large.");
        return false;
    }
    widen_bounds(p, transform, p->boxes[placement->mesh]);
    bn__instance__init(out);
    out->mesh = use_mesh(p, placement->mesh);
    out->material = use_material(p, placement->material);
    BN_SET(out, object, use_object(p, placement->object));
    out->n_transform = 12;
    out->transform = rows;
    return true;
}

/* The raw scene's copy goes at once, so that a large scene is not held twice. */
static bn_bytes pack_mesh(void *context, size_t index) {
    bn_raw_mesh *geometry = ((placing *)context)->meshes[index];
    bn_mesh mesh = bn_raw_mesh_view(geometry);
    bn_bytes blob = bn_mesh_pack(&mesh);
    bn_raw_mesh_free(geometry);
    return blob;
}

static bool refuse_empty(const bn_raw_scene *raw, bn_error *err) {
    const char *note = raw->notes.count ? raw->notes.items[raw->notes.count - 1] : NULL;
    return bn_fail(err, "the scene has no triangles to show%s%s", note ? ". " : "", note ?: "");
}

bool bn_compile_instances(bn_compiling *c, bn_error *err) {
    bn_raw_scene *raw = c->raw;
    Bn__Manifest *manifest = c->manifest;
    placing p = {
        .c = c,
        .boxes = bn_raw_alloc(raw, raw->meshes.count, sizeof(bn_mesh_box)),
        .mesh_numbers = bn_raw_alloc(raw, raw->meshes.count, sizeof(uint32_t)),
        .material_numbers = bn_raw_alloc(raw, raw->materials.count, sizeof(uint32_t)),
        .object_numbers = bn_raw_alloc(raw, raw->objects.count, sizeof(uint32_t)),
        .meshes = bn_raw_alloc(raw, raw->meshes.count, sizeof(bn_raw_mesh *)),
        .low = {{INFINITY, INFINITY, INFINITY}},
        .high = {{-INFINITY, -INFINITY, -INFINITY}},
    };
    for (size_t i = 0; i < raw->meshes.count; i++) {
        bn_mesh mesh = bn_raw_mesh_view(&raw->meshes.items[i]);
        p.boxes[i] = bn_mesh_bounds(&mesh);
    }
    Bn__Instance *instances = bn_raw_alloc(raw, raw->placements.count, sizeof *instances);
    manifest->instances = bn_raw_alloc(raw, raw->placements.count, sizeof(Bn__Instance *));
    manifest->objects = bn_raw_alloc(raw, raw->objects.count, sizeof(char *));
    manifest->materials = bn_raw_alloc(raw, raw->materials.count, sizeof(Bn__Material *));
    for (size_t i = 0; i < raw->placements.count; i++)
        if (place(&p, &raw->placements.items[i], &instances[i]))
            manifest->instances[manifest->n_instances++] = &instances[i];
    if (manifest->n_instances == 0) return refuse_empty(raw, err);

    manifest->bounds_min = bn_raw_point(raw, p.low);
    manifest->bounds_max = bn_raw_point(raw, p.high);
    manifest->meshes = bn_compile_blobs(c, manifest->n_meshes, pack_mesh, &p, err);
    return manifest->meshes != NULL;
}
