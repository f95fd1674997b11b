/* readers.h: the formats whose geometry assimp reads. */
#pragma once

#include "services/importer/raw/raw_scene.h"

bool bn_obj_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err);
bool bn_fbx_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err);
bool bn_dae_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err);
bool bn_ply_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err);
bool bn_stl_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err);
