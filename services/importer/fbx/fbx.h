/* fbx.h: the reader of FBX 7 (2011 and later), as text or binary. */
#pragma once

#include "services/importer/raw/raw_scene.h"

bool bn_fbx_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err);
