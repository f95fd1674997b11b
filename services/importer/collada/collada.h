/* collada.h: the reader of COLLADA 1.4 and 1.5 (.dae). */
#pragma once

#include "services/importer/raw/raw_scene.h"

bool bn_collada_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err);
