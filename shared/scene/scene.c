#include "shared/scene/scene.h"

#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/scene/check.h"
#include "shared/scene/values.h"

/* What a renderer holds beside the blobs: the hierarchy, at its peak while it is built, and its
 * own tables. */
enum { BYTES_PER_TRIANGLE = 110, BYTES_PER_INSTANCE = 700, BYTES_PER_MESH = 8192 };

static const float SMALLEST_SIZE = 1e-9f;
static const double WIDEST_ORIGIN_STEP_M = 32;

Bn__Manifest *bn_manifest_load(const Bn__BlobRef *ref, bn_blob_source source, bn_error *err) {
    bn_blob *blob = source.get(source.context, ref, err);
    if (!blob) return NULL;
    Bn__Manifest *manifest = bn_message_unpack(&bn__manifest__descriptor, blob->data, blob->size);
    bn_blob_release(blob);
    if (!manifest) bn_error_set(err, "the compiled scene's manifest is damaged");
    if (manifest && bn_manifest_check(manifest, err)) return manifest;
    bn_message_free(manifest);
    return NULL;
}

static double nearest_on_grid(double wanted, double low, double high, double step) {
    return step * round(fmin(fmax(wanted, low), high) / step) + 0; /* Never -0. */
}

Bn__Vec3 bn_manifest_origin(const Bn__Manifest *manifest) {
    const Bn__Vec3 *low = manifest->bounds_min, *high = manifest->bounds_max;
    const Bn__Vec3 *eye = manifest->cameras[0]->position;
    double step = fmin(ldexp(2, ilogbf(bn_manifest_size(manifest))), WIDEST_ORIGIN_STEP_M);
    return bn_vec3_message(nearest_on_grid(eye->x, low->x, high->x, step),
                           nearest_on_grid(eye->y, low->y, high->y, step),
                           nearest_on_grid(eye->z, low->z, high->z, step));
}

float bn_manifest_size(const Bn__Manifest *manifest) {
    bn_vec3 diagonal = bn_vec3_between(manifest->bounds_min, manifest->bounds_max);
    return bn_max(bn_length(diagonal), SMALLEST_SIZE);
}

uint64_t bn_manifest_memory_bytes(const Bn__Manifest *manifest) {
    uint64_t bytes = BYTES_PER_TRIANGLE * manifest->distinct_triangles +
                     BYTES_PER_INSTANCE * manifest->n_instances;
    for (size_t i = 0; i < manifest->n_meshes; i++)
        bytes += manifest->meshes[i]->size + BYTES_PER_MESH;
    for (size_t i = 0; i < manifest->n_textures; i++) bytes += manifest->textures[i]->size;
    return bytes;
}

static bool load_meshes(bn_scene *scene, bn_blob_source source, bn_error *err) {
    for (size_t i = 0; i < scene->manifest->n_meshes; i++) {
        bn_blob *blob = source.get(source.context, scene->manifest->meshes[i], err);
        scene->blobs[i] = blob;
        if (!blob || !bn_mesh_open(blob->data, blob->size, &scene->meshes[i], err)) return false;
    }
    return true;
}

static bool load_textures(bn_scene *scene, bn_blob_source source, bn_error *err) {
    for (size_t i = 0; i < scene->manifest->n_textures; i++) {
        bn_blob *blob = source.get(source.context, scene->manifest->textures[i], err);
        scene->blobs[scene->manifest->n_meshes + i] = blob;
        if (!blob || !bn_texture_open(blob->data, blob->size, &scene->textures[i], err))
            return false;
        if (scene->textures[i].format == BN_TEXELS_FLOAT)
            return bn_fail(err, "the compiled scene has an environment map among its textures");
    }
    return true;
}

/* A mesh and a transform that are each in range may still not be together. */
static bool check_reach(const bn_scene *scene, bn_error *err) {
    const Bn__Manifest *manifest = scene->manifest;
    bn_mesh_box *boxes = bn_alloc(manifest->n_meshes, sizeof *boxes);
    for (size_t i = 0; i < manifest->n_meshes; i++) boxes[i] = bn_mesh_bounds(&scene->meshes[i]);
    bool ok = true;
    for (size_t i = 0; ok && i < manifest->n_instances; i++)
        ok = bn_instance_is_in_reach(manifest->instances[i]->transform,
                                     boxes[manifest->instances[i]->mesh]);
    free(boxes);
    return ok || bn_fail(err, "the compiled scene has an instance that reaches too far");
}

bn_scene *bn_scene_load(const Bn__BlobRef *ref, bn_blob_source source, bn_error *err) {
    Bn__Manifest *manifest = bn_manifest_load(ref, source, err);
    if (!manifest) return NULL;
    bn_scene *scene = bn_alloc(1, sizeof *scene);
    *scene = (bn_scene){
        .manifest = manifest,
        .meshes = bn_alloc(manifest->n_meshes, sizeof(bn_mesh)),
        .textures = bn_alloc(manifest->n_textures, sizeof(bn_texture)),
        .blobs = bn_alloc(manifest->n_meshes + manifest->n_textures, sizeof(bn_blob *)),
    };
    if (load_meshes(scene, source, err) && load_textures(scene, source, err) &&
        check_reach(scene, err))
        return scene;
    bn_scene_destroy(scene);
    return NULL;
}

void bn_scene_destroy(bn_scene *scene) {
    if (!scene) return;
    for (size_t i = 0; i < scene->manifest->n_meshes + scene->manifest->n_textures; i++)
        bn_blob_release(scene->blobs[i]);
    free(scene->blobs);
    free(scene->textures);
    free(scene->meshes);
    bn_message_free(scene->manifest);
    free(scene);
}
