/* FBX, DAE, PLY and STL. */
#include "services/importer/assimp/readers.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <string.h>

#include "services/importer/assimp/load.h"
#include "services/importer/assimp/phong.h"

static const struct aiScene *load(const bn_blob *file, const char *extension, unsigned steps,
                                  bn_error *err) {
    return bn_assimp_load((bn_bytes){(uint8_t *)file->data, file->size}, extension, steps, err);
}

static bool add_and_release(bn_raw_scene *raw, const struct aiScene *scene,
                            const uint32_t *materials, bn_error *err) {
    bool ok = bn_assimp_add_scene(raw, scene, materials, err);
    aiReleaseImport(scene);
    return ok;
}

static double metadata_number(const struct aiMetadata *metadata, const char *key, double absent) {
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &metadata->mValues[i];
        if (strcmp(metadata->mKeys[i].data, key) != 0) continue;
        if (entry->mType == AI_INT32) return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT) return *(const float *)entry->mData;
        if (entry->mType == AI_DOUBLE) return *(const double *)entry->mData;
    }
    return absent;
}

static void set_unit(bn_raw_scene *raw, double metres) {
    if (metres > 1e-9 && metres < 1e9) raw->format_1.unit_metres = metres;
    bn_raw_declare_unit(raw, metres);
}

bool bn_fbx_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err) {
    const struct aiScene *scene = load(file, "fbx", 0, err);
    if (!scene) return false;
    set_unit(raw, 0.01 * metadata_number(scene->mMetaData, "UnitScaleFactor", 1));
    if (metadata_number(scene->mMetaData, "UpAxis", 1) == 2)
        raw->convention.up = raw->format_1.up = BN_UP_Z;
    return add_and_release(raw, scene, bn_assimp_add_materials(raw, scene), err);
}

/* assimp folds the unit and the up axis into the root's transform. */
bool bn_dae_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err) {
    const struct aiScene *scene = load(file, "dae", 0, err);
    if (!scene) return false;
    const struct aiMatrix4x4 *root = &scene->mRootNode->mTransformation;
    set_unit(raw, bn_length(bn_v3(root->a1, root->b1, root->c1)));
    if (root->b3 > root->b2) raw->convention.up = raw->format_1.up = BN_UP_Z;
    return add_and_release(raw, scene, bn_assimp_add_materials(raw, scene), err);
}

/* For formats without materials: light grey paint, or white under the vertices' own colours. */
static bool read_bare(bn_raw_scene *raw, const bn_blob *file, const char *extension, unsigned steps,
                      bn_error *err) {
    const struct aiScene *scene =
        load(file, extension, aiProcess_ValidateDataStructure | steps, err);
    if (!scene) return false;
    bn_phong paint = bn_phong_blank("Default");
    paint.roughness = 0.5f;
    if (scene->mNumMeshes > 0 && scene->mMeshes[0]->mColors[0]) paint.diffuse = bn_splat(1);
    uint32_t index = bn_phong_add(raw, &paint);
    uint32_t *materials = bn_raw_alloc(raw, scene->mNumMaterials, sizeof *materials);
    for (unsigned i = 0; i < scene->mNumMaterials; i++) materials[i] = index;
    return add_and_release(raw, scene, materials, err);
}

static const uint8_t *find(const bn_blob *file, size_t within, const char *text) {
    return memmem(file->data, within, text, strlen(text));
}

bool bn_ply_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err) {
    /* assimp looks for the end of a header for ever. */
    const uint8_t *header_end = find(file, file->size, "end_header");
    if (!header_end)
        return bn_fail(err, "the file is truncated or not a .ply: it has no end_header");
    if (find(file, (size_t)(header_end - file->data), "Blender"))
        raw->convention.up = raw->format_1.up = BN_UP_Z;
    return read_bare(raw, file, "ply", 0, err);
}

/* Its normals are only those of its faces. CAD programs and printers have Z up. */
bool bn_stl_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err) {
    raw->convention.up = raw->format_1.up = BN_UP_Z;
    return read_bare(raw, file, "stl", aiProcess_RemoveComponent, err);
}
