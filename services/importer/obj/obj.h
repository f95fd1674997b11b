/* obj.h: the reader of Wavefront OBJ. */
#pragma once

#include "services/importer/raw/raw_scene.h"

bool bn_obj_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err);
