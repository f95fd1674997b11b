/* check.h: what must hold before a renderer may trust a manifest, which came over the network. */
#pragma once

#include "proto/scene.pb-c.h"
#include "shared/scene/mesh.h"

/* Every index, enum and number, but for what only the meshes and textures can show. */
bool bn_manifest_check(const Bn__Manifest *manifest, bn_error *err);

bool bn_lamp_is_usable(const Bn__Lamp *lamp);
/* Whether three rows of four are in range, and have an inverse that is too. */
bool bn_transform_is_usable(const double rows[12]);
/* Whether they leave all of a mesh's box within BN_MAX_COORDINATE. */
bool bn_instance_is_in_reach(const double rows[12], bn_mesh_box box);
double bn_transform_cofactor(const double rows[12], int row, int column);
double bn_transform_determinant(const double rows[12]);

enum { BN_MAX_MATERIAL_TEXTURES = 16 };

/* Lists the textures that a material has, in the order of its fields, and returns how many. */
size_t bn_material_textures(const Bn__Material *material,
                            Bn__TextureUse *uses[BN_MAX_MATERIAL_TEXTURES]);
