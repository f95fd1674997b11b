/* The materials of FBX and DAE, as assimp reports them. */
#include <assimp/material.h>
#include <stdlib.h>
#include <string.h>

#include "services/importer/assimp/load.h"
#include "services/importer/assimp/phong.h"
#include "shared/base/memory.h"

static const struct {
    enum aiTextureType type;
    bn_phong_slot slot;
} MAPS[] = {
    /* A later one replaces an earlier one. */
    {aiTextureType_DIFFUSE, BN_PHONG_COLOR},
    {aiTextureType_BASE_COLOR, BN_PHONG_COLOR},
    {aiTextureType_OPACITY, BN_PHONG_ALPHA},
    {aiTextureType_EMISSIVE, BN_PHONG_EMISSION},
    {aiTextureType_HEIGHT, BN_PHONG_BUMP},
    {aiTextureType_NORMALS, BN_PHONG_BUMP},
    {aiTextureType_METALNESS, BN_PHONG_METAL},
    {aiTextureType_DIFFUSE_ROUGHNESS, BN_PHONG_ROUGHNESS},
};

typedef struct {
    bn_raw_scene *raw;
    const struct aiScene *scene;
    int32_t *embedded; /* The raw scene's image for each of the scene's textures. */
} reading;

/* A copy, since the raw scene outlives assimp's scene. Those with a height are not files, and rare.
 */
static int32_t add_embedded(bn_raw_scene *raw, const struct aiTexture *texture) {
    if (texture->mHeight > 0) return BN_NO_IMAGE;
    uint8_t *copy = memcpy(bn_raw_alloc(raw, texture->mWidth, 1), texture->pcData, texture->mWidth);
    return bn_raw_add_image(raw, (bn_image_source){texture->mFilename.data, copy, texture->mWidth});
}

static int32_t image_named(const reading *r, const char *path) {
    unsigned long number = *path == '*' ? strtoul(path + 1, NULL, 10) : r->scene->mNumTextures;
    for (unsigned i = 0; i < r->scene->mNumTextures; i++)
        if (i == number || strcmp(r->scene->mTextures[i]->mFilename.data, path) == 0)
            return r->embedded[i];
    return bn_raw_add_image(r->raw, (bn_image_source){path});
}

static void read_map(const reading *r, const struct aiMaterial *material, enum aiTextureType type,
                     bn_phong_map *map) {
    struct aiString path;
    if (aiGetMaterialString(material, AI_MATKEY_TEXTURE(type, 0), &path) != aiReturn_SUCCESS)
        return;
    map->image = image_named(r, path.data);
    struct aiUVTransform uv;
    if (aiGetMaterialUVTransform(material, AI_MATKEY_UVTRANSFORM(type, 0), &uv) != aiReturn_SUCCESS)
        return;
    map->scale = (bn_vec2){uv.mScaling.x, uv.mScaling.y};
    map->offset = (bn_vec2){uv.mTranslation.x, uv.mTranslation.y};
}

/* These two leave *out as it is if the key is absent. */
static void read_color(const struct aiMaterial *material, const char *key, unsigned type,
                       unsigned index, bn_vec3 *out) {
    struct aiColor4D color;
    if (aiGetMaterialColor(material, key, type, index, &color) == aiReturn_SUCCESS)
        *out = bn_v3(color.r, color.g, color.b);
}

static void read_number(const struct aiMaterial *material, const char *key, unsigned type,
                        unsigned index, float *out) {
    aiGetMaterialFloatArray(material, key, type, index, out, &(unsigned){1});
}

static uint32_t add_material(const reading *r, const struct aiMaterial *material) {
    struct aiString name = {0};
    aiGetMaterialString(material, AI_MATKEY_NAME, &name);
    bn_phong phong = bn_phong_blank(name.data);
    read_color(material, AI_MATKEY_COLOR_DIFFUSE, &phong.diffuse);
    read_color(material, AI_MATKEY_COLOR_SPECULAR, &phong.specular);
    read_color(material, AI_MATKEY_COLOR_EMISSIVE, &phong.emission);
    read_number(material, AI_MATKEY_SHININESS, &phong.shininess);
    read_number(material, AI_MATKEY_OPACITY, &phong.opacity);
    read_number(material, AI_MATKEY_METALLIC_FACTOR, &phong.metallic);
    read_number(material, AI_MATKEY_ROUGHNESS_FACTOR, &phong.roughness);
    for (size_t i = 0; i < BN_COUNT(MAPS); i++)
        read_map(r, material, MAPS[i].type, &phong.maps[MAPS[i].slot]);
    /* Here a texture replaces the colour. And some exporters write opacity upside down. */
    if (phong.maps[BN_PHONG_COLOR].image != BN_NO_IMAGE) phong.diffuse = bn_splat(1);
    if (phong.opacity == 0) phong.opacity = 1;
    return bn_phong_add(r->raw, &phong);
}

uint32_t *bn_assimp_add_materials(bn_raw_scene *raw, const struct aiScene *scene) {
    reading r = {raw, scene, bn_raw_alloc(raw, scene->mNumTextures, sizeof(int32_t))};
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        r.embedded[i] = add_embedded(raw, scene->mTextures[i]);
    uint32_t *indices = bn_raw_alloc(raw, scene->mNumMaterials, sizeof *indices);
    for (unsigned i = 0; i < scene->mNumMaterials; i++)
        indices[i] = add_material(&r, scene->mMaterials[i]);
    return indices;
}
