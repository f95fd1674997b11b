/* stl.h: the reader of STL, as text or binary. */
#pragma once

#include "services/importer/raw/raw_scene.h"

bool bn_stl_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err);
