/* follow_recipe.h: making a texture from its images. */
#pragma once

#include "services/importer/images/decode.h"
#include "shared/base/file.h"

/* Frees the images, and returns a texture's blob, halved until no side is above `max_side`.
 * Without any image it is one texel that leaves a surface plain. */
bn_bytes bn_recipe_follow(const bn_recipe *recipe, bn_image images[2], uint32_t max_side);
