/* gltf.h: the reader of glTF 2.0, as .gltf or .glb. */
#pragma once

#include "services/importer/raw/raw_scene.h"

bool bn_gltf_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err);
