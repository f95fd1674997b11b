/* demo.h: the scene that needs no file: a sunlit living room. */
#pragma once

#include "services/importer/raw/raw_scene.h"

bool bn_demo_build(bn_raw_scene *raw, bn_error *err);
