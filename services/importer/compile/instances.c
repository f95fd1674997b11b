/* The instance table, and the meshes and materials that it uses. */
#include "services/importer/compile/steps.h"

typedef struct {
    bn_compiling *c;
    /* For each of the raw scene's, 1 + its index in the manifest, or 0. */
    uint32_t *mesh_numbers, *material_numbers, *object_numbers;
    bn_raw_mesh **meshes; /* As the manifest's. */
} placing;

static uint32_t use_mesh(placing *p, uint32_t index) {
    Bn__Manifest *manifest = p->c->manifest;
    bn_raw_mesh *mesh = &p->c->raw->meshes.items[index];
    uint32_t triangles = mesh->compiled ? mesh->compiled->triangle_count : mesh->triangle_count;
    manifest->triangles += triangles;
    if (!p->mesh_numbers[index]) {
        p->meshes[manifest->n_meshes++] = mesh;
        p->mesh_numbers[index] = (uint32_t)manifest->n_meshes;
        BN_SET(manifest, distinct_triangles, manifest->distinct_triangles + triangles);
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

/* How many times longer it makes things, or 0 if that depends on their direction. */
static float even_scale(const bn_affine *a) {
    float shortest = INFINITY, longest = 0;
    for (int column = 0; column < 3; column++) {
        float length = bn_length(
            bn_point_narrow((bn_point){{a->m[0][column], a->m[1][column], a->m[2][column]}}));
        shortest = bn_min(shortest, length);
        longest = bn_max(longest, length);
    }
    return shortest > 0.9f * longest ? (shortest + longest) / 2 : 0;
}

/* The transform is borrowed. */
static void place(placing *p, bn_placement *placement, Bn__Instance *out) {
    float uv_metres =
        p->c->raw->meshes.items[placement->mesh].uv_length * even_scale(&placement->transform);
    bn__instance__init(out);
    out->mesh = use_mesh(p, placement->mesh);
    out->material = use_material(p, placement->material);
    BN_SET(out, object, use_object(p, placement->object));
    if (uv_metres > 0 && uv_metres <= BN_MAX_COORDINATE) BN_SET(out, uv_metres, uv_metres);
    out->n_transform = 12;
    out->transform = (double *)&placement->transform;
}

/* The raw scene's copy goes at once, so that a large scene is not held twice. */
static bn_bytes pack_mesh(void *context, size_t index, Bn__BlobRef *stored) {
    bn_raw_mesh *geometry = ((placing *)context)->meshes[index];
    if (geometry->compiled) {
        *stored = bn_blob_ref(&geometry->compiled->hash, geometry->compiled->size);
        return (bn_bytes){0};
    }
    bn_mesh mesh = bn_raw_mesh_view(geometry);
    bn_bytes blob = bn_mesh_pack(&mesh);
    bn_raw_mesh_free(geometry);
    return blob;
}

bool bn_compile_instances(bn_compiling *c, bn_error *err) {
    bn_raw_scene *raw = c->raw;
    Bn__Manifest *manifest = c->manifest;
    placing p = {
        .c = c,
        .mesh_numbers = bn_raw_alloc(raw, raw->meshes.count, sizeof(uint32_t)),
        .material_numbers = bn_raw_alloc(raw, raw->materials.count, sizeof(uint32_t)),
        .object_numbers = bn_raw_alloc(raw, raw->objects.count, sizeof(uint32_t)),
        .meshes = bn_raw_alloc(raw, raw->meshes.count, sizeof(bn_raw_mesh *)),
    };
    Bn__Instance *instances = bn_raw_alloc(raw, raw->placements.count, sizeof *instances);
    manifest->instances = bn_raw_alloc(raw, raw->placements.count, sizeof(Bn__Instance *));
    manifest->objects = bn_raw_alloc(raw, raw->objects.count, sizeof(char *));
    manifest->materials = bn_raw_alloc(raw, raw->materials.count, sizeof(Bn__Material *));
    for (size_t i = 0; i < raw->placements.count; i++) {
        place(&p, &raw->placements.items[i], &instances[i]);
        manifest->instances[manifest->n_instances++] = &instances[i];
    }
    manifest->meshes = bn_compile_blobs(c, manifest->n_meshes, pack_mesh, &p, err);
    return manifest->meshes != NULL;
}
