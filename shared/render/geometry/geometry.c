#include "shared/render/geometry/geometry.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/render/geometry/bvh_build.h"

/* Rays cross one flat tree faster than nested ones, so meshes that are used several times are
 * copied too, until the copies add this many triangles. */
enum { COPY_BUDGET = 250000 };

static const bn_mesh NO_TRIANGLES;

struct bn_loaded_scene {
    atomic_uint references;
    Bn__BlobRef *manifest;
    bn_scene *scene;
};

static bn_loaded_scene *load(const Bn__BlobRef *manifest, const bn_geometry *previous,
                             bn_blob_source source, bn_error *err) {
    if (previous && bn_message_equal(previous->loaded->manifest, manifest)) {
        atomic_fetch_add(&previous->loaded->references, 1);
        return previous->loaded;
    }
    bn_scene *scene = bn_scene_load(manifest, source, err);
    if (!scene) return NULL;
    bn_loaded_scene *loaded = bn_alloc(1, sizeof *loaded);
    *loaded = (bn_loaded_scene){1, bn_message_clone(manifest), scene};
    return loaded;
}

static void unload(bn_loaded_scene *loaded) {
    if (atomic_fetch_sub(&loaded->references, 1) > 1) return;
    bn_scene_destroy(loaded->scene);
    bn_message_free(loaded->manifest);
    free(loaded);
}

/* Sets a flag for each mesh. Edits have no say in this, so that one changes nothing about other
 * objects. */
static void choose_instanced(const bn_scene *scene, bool *instanced) {
    const Bn__Manifest *manifest = scene->manifest;
    uint64_t *uses = bn_alloc(manifest->n_meshes, sizeof *uses), copies = 0;
    for (size_t i = 0; i < manifest->n_instances; i++) uses[manifest->instances[i]->mesh]++;
    for (size_t i = 0; i < manifest->n_meshes; i++) {
        if (uses[i] == 0) continue;
        uint64_t extra = (uses[i] - 1) * scene->meshes[i].triangle_count;
        instanced[i] = copies + extra > COPY_BUDGET;
        if (!instanced[i]) copies += extra;
    }
    free(uses);
}

/* What the lighting says of one object. */
typedef struct {
    const Bn__ObjectEdit *placement; /* May be NULL. */
    GHashTable *paints; /* From a material's name to the index that replaces it. May be NULL. */
} object_edits;

static void free_object_edits(void *data) {
    object_edits *edits = data;
    if (edits->paints) g_hash_table_unref(edits->paints);
    free(edits);
}

static object_edits *edits_named(GHashTable *by_name, char *name) {
    if (!g_hash_table_contains(by_name, name))
        g_hash_table_insert(by_name, name, bn_alloc(1, sizeof(object_edits)));
    return g_hash_table_lookup(by_name, name);
}

static GHashTable *edits_by_object(const Bn__Manifest *manifest, const Bn__Lighting *lighting) {
    GHashTable *by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_object_edits);
    for (size_t i = 0; i < lighting->n_objects; i++)
        edits_named(by_name, lighting->objects[i]->name)->placement = lighting->objects[i];
    for (size_t i = 0, index = manifest->n_materials; i < lighting->n_materials; i++) {
        const Bn__MaterialEdit *paint = lighting->materials[i];
        if (!paint->object) continue;
        object_edits *edits = edits_named(by_name, paint->object);
        if (!edits->paints)
            edits->paints = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
        g_hash_table_insert(edits->paints, paint->name, g_memdup2(&index, sizeof index));
        index++;
    }
    return by_name;
}

static const Bn__MaterialEdit *next_paint(const Bn__Lighting *lighting, size_t *at) {
    while (*at < lighting->n_materials)
        if (lighting->materials[(*at)++]->object) return lighting->materials[*at - 1];
    return NULL;
}

bool bn_geometry_same_edits(const Bn__Lighting *a, const Bn__Lighting *b) {
    if (a->n_objects != b->n_objects) return false;
    for (size_t i = 0; i < a->n_objects; i++)
        if (!bn_message_equal(a->objects[i], b->objects[i])) return false;
    for (size_t i = 0, j = 0;;) {
        const Bn__MaterialEdit *first = next_paint(a, &i), *second = next_paint(b, &j);
        if (!first || !second) return first == second;
        if (strcmp(first->name, second->name) != 0 || strcmp(first->object, second->object) != 0)
            return false;
    }
}

/* `edit` may be NULL. */
static void to_local_space(const Bn__Instance *instance, const Bn__ObjectEdit *edit,
                           const Bn__Vec3 *origin, double out[12]) {
    const double *placed = instance->transform;
    memcpy(out, placed, 12 * sizeof *out);
    for (int i = 0; edit && edit->n_columns == 4 && i < 4; i++) {
        const double weights[4] = {placed[i], placed[4 + i], placed[8 + i], i == 3};
        out[i] = out[4 + i] = out[8 + i] = 0;
        for (int k = 0; k < 4; k++) {
            out[i] += edit->columns[k]->x * weights[k];
            out[4 + i] += edit->columns[k]->y * weights[k];
            out[8 + i] += edit->columns[k]->z * weights[k];
        }
    }
    out[3] -= origin->x, out[7] -= origin->y, out[11] -= origin->z;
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

/* Sets up the parts, and returns how many are not hidden: each of those has an item. */
static uint32_t list_parts(bn_geometry *geometry, const Bn__Lighting *lighting,
                           const bool *instanced, bn_bvh_item *items) {
    const bn_scene *scene = geometry->scene;
    const Bn__Manifest *manifest = scene->manifest;
    g_autoptr(GHashTable) by_name = edits_by_object(manifest, lighting);
    bn_bvh_item *item = items;
    for (uint32_t i = 0; i < geometry->part_count; i++) {
        const Bn__Instance *instance = manifest->instances[i];
        const object_edits *edits =
            instance->object < manifest->n_objects
                ? g_hash_table_lookup(by_name, manifest->objects[instance->object])
                : NULL;
        const Bn__ObjectEdit *edit = edits ? edits->placement : NULL;
        const size_t *paint =
            edits && edits->paints
                ? g_hash_table_lookup(edits->paints, manifest->materials[instance->material]->name)
                : NULL;
        bn_part *part = &geometry->parts[i];
        *part = (bn_part){&NO_TRIANGLES, instance, paint ? (uint32_t)*paint : instance->material};
        if (edit && edit->hidden) continue;
        part->mesh = &scene->meshes[instance->mesh];
        *item = (bn_bvh_item){.blob = scene->blobs[instance->mesh], .mesh = part->mesh, .part = i};
        bn_hash_from_ref(manifest->meshes[instance->mesh], &item->key.mesh);
        to_local_space(instance, edit, &geometry->origin, item->key.transform);
        bool invertible = isnormal(set_transform(part, item->key.transform));
        item->key.instanced = instanced[instance->mesh] && invertible;
        item++;
    }
    return (uint32_t)(item - items);
}

static bool build(bn_geometry *geometry, const Bn__Lighting *lighting, const bn_bvh *previous,
                  bn_error *err) {
    bool *instanced = bn_alloc(geometry->scene->manifest->n_meshes, sizeof *instanced);
    choose_instanced(geometry->scene, instanced);
    bn_tree_options options = {geometry->device};
    bn_bvh_item *items = bn_alloc(geometry->part_count, sizeof *items);
    uint32_t count = list_parts(geometry, lighting, instanced, items);
    bool ok = bn_bvh_build(geometry->bvh, items, count, previous, options, err);
    for (const bn_bvh_item *item = items; ok && item < items + count; item++) {
        bn_part *part = &geometry->parts[item->part];
        part->placed = item->placed->positions;
        part->reach = item->placed->reach;
        part->area = item->placed->area;
    }
    free(items);
    free(instanced);
    return ok;
}

bn_geometry *bn_geometry_create(const Bn__RenderSpec *spec, const bn_geometry *previous,
                                bn_blob_source source, uint32_t threads, bn_error *err) {
    bn_loaded_scene *loaded = load(spec->scene, previous, source, err);
    if (!loaded) return NULL;
    const Bn__Manifest *manifest = loaded->scene->manifest;
    bn_geometry *geometry = bn_alloc(1, sizeof *geometry);
    *geometry = (bn_geometry){
        .references = 1,
        .loaded = loaded,
        .scene = loaded->scene,
        .origin = bn_manifest_origin(manifest),
        .parts = bn_alloc(manifest->n_instances, sizeof(bn_part)),
        .part_count = (uint32_t)manifest->n_instances,
        .bvh = bn_alloc(1, sizeof(bn_bvh)),
        .device = previous ? bn_tree_device_retain(previous->device)
                           : bn_tree_device_create(threads, err),
    };
    if (geometry->device &&
        build(geometry, spec->lighting, previous ? previous->bvh : &(bn_bvh){0}, err))
        return geometry;
    bn_geometry_release(geometry);
    return NULL;
}

bn_geometry *bn_geometry_retain(bn_geometry *geometry) {
    atomic_fetch_add(&geometry->references, 1);
    return geometry;
}

void bn_geometry_release(bn_geometry *geometry) {
    if (!geometry || atomic_fetch_sub(&geometry->references, 1) > 1) return;
    bn_bvh_clear(geometry->bvh);
    free(geometry->bvh);
    bn_tree_device_release(geometry->device);
    free(geometry->parts);
    unload(geometry->loaded);
    free(geometry);
}
