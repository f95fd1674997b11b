/* Meshes, and the tree of nodes that places them. */
#include <string.h>

#include "services/importer/assimp/load.h"
#include "shared/base/color.h"
#include "shared/base/memory.h"

_Static_assert(sizeof(struct aiVector3D) == sizeof(bn_vec3), "assimp is built for floats");

typedef struct {
    bn_raw_scene *raw;
    const struct aiScene *scene;
    const uint32_t *materials;
} reading;

static bn_vec3 *copy_vectors(const struct aiVector3D *vectors, size_t count) {
    return vectors ? memcpy(bn_alloc(count, sizeof(bn_vec3)), vectors, count * sizeof(bn_vec3))
                   : NULL;
}

/* These formats count v from the bottom of an image. */
static bn_vec2 *copy_uvs(const struct aiVector3D *uvs, size_t count) {
    bn_vec2 *copy = uvs ? bn_alloc(count, sizeof *copy) : NULL;
    for (size_t i = 0; copy && i < count; i++) copy[i] = (bn_vec2){uvs[i].x, 1 - uvs[i].y};
    return copy;
}

static bn_vertex_color *copy_colors(const struct aiColor4D *srgb, size_t count) {
    bn_vertex_color *copy = srgb ? bn_alloc(count, sizeof *copy) : NULL;
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = bn_vertex_color_of(
            bn_v3(bn_srgb_decode(srgb[i].r), bn_srgb_decode(srgb[i].g), bn_srgb_decode(srgb[i].b)),
            1);
    return copy;
}

static bool add_mesh(const reading *r, const struct aiMesh *mesh, bn_error *err) {
    if (!bn_raw_expect_triangles(r->raw, mesh->mNumFaces, err)) return false;
    size_t count = mesh->mVertices ? mesh->mNumVertices : 0;
    bn_raw_mesh geometry = {
        .vertex_count = (uint32_t)count,
        .indices = bn_alloc(mesh->mNumFaces, 3 * sizeof(uint32_t)),
        .positions = copy_vectors(mesh->mVertices, count),
        .normals = copy_vectors(mesh->mNormals, count),
        .uvs = {copy_uvs(mesh->mTextureCoords[0], count)},
        .colors = copy_colors(mesh->mColors[0], count),
        .needs_welding = true,
    };
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++)
        if (face->mNumIndices == 3)
            memcpy(&geometry.indices[3 * (size_t)geometry.triangle_count++], face->mIndices,
                   3 * sizeof(uint32_t));
    if (geometry.triangle_count < mesh->mNumFaces || mesh->mNumFaces == 0)
        bn_raw_note(r->raw, BN_NOTE_POINTS_AND_LINES);
    bn_raw_add_mesh(r->raw, geometry);
    return true;
}

static bn_affine affine_of(const struct aiMatrix4x4 *m) {
    return (bn_affine){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

static bool add_tree(const reading *r, const struct aiNode *node, const bn_affine *world,
                     uint32_t depth, bn_error *err) {
    if (!bn_limit_check(r->raw->options, BN_LIMIT_NESTING, depth, err)) return false;
    uint32_t object = node->mNumMeshes ? bn_raw_add_object(r->raw, node->mName.data, NULL) : 0;
    for (const unsigned *mesh = node->mMeshes; mesh < node->mMeshes + node->mNumMeshes; mesh++) {
        if (*mesh >= r->scene->mNumMeshes) return bn_fail(err, "a node's mesh is out of range");
        unsigned material = r->scene->mMeshes[*mesh]->mMaterialIndex;
        if (material >= r->scene->mNumMaterials) return bn_fail(err, "a material is out of range");
        if (!bn_raw_place(r->raw, (bn_placement){*mesh, r->materials[material], *world, object},
                          err))
            return false;
    }
    bn_assimp_add_fixtures(r->raw, r->scene, node, world);
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        bn_affine local = affine_of(&node->mChildren[i]->mTransformation);
        bn_affine placed = bn_affine_multiply(world, &local);
        if (!add_tree(r, node->mChildren[i], &placed, depth + 1, err)) return false;
    }
    return true;
}

bool bn_assimp_add_scene(bn_raw_scene *raw, const struct aiScene *scene, const uint32_t *materials,
                         bn_error *err) {
    reading r = {raw, scene, materials};
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        if (!add_mesh(&r, scene->mMeshes[i], err)) return false;
    return add_tree(&r, scene->mRootNode, &BN_AFFINE_IDENTITY, 1, err);
}
