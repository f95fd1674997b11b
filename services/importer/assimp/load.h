/* load.h: assimp's scene, and how it becomes a raw scene. */
#pragma once

#include <assimp/scene.h>

#include "services/importer/raw/raw_scene.h"

/* Parses bytes of the format that `extension` names; assimp can open no other file. `steps` are
 * aiPostProcessSteps beyond triangulation. The result is for aiReleaseImport. */
const struct aiScene *bn_assimp_load(bn_bytes file, const char *extension, unsigned steps,
                                     bn_error *err);

/* Adds the scene's meshes, nodes, lamps and cameras, without its root's own transform.
 * `materials` has the raw scene's index for each of the scene's. */
bool bn_assimp_add_scene(bn_raw_scene *raw, const struct aiScene *scene, const uint32_t *materials,
                         bn_error *err);
/* Returns such a list, which the raw scene owns. */
uint32_t *bn_assimp_add_materials(bn_raw_scene *raw, const struct aiScene *scene);
/* Adds any lamp and camera that have the node's name. */
void bn_assimp_add_fixtures(bn_raw_scene *raw, const struct aiScene *scene,
                            const struct aiNode *node, const bn_affine *world);

static inline bn_vec3 bn_vec3_of_assimp(struct aiVector3D v) { return bn_v3(v.x, v.y, v.z); }
