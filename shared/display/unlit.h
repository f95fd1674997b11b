/* unlit.h: unlit surfaces, such as scans, show their own colour whatever the exposure. */
#pragma once

#include "shared/base/pool.h"
#include "shared/film/picture.h"

/* Paints them over the picture's tone-mapped bitmap. `light` has the plane `unlit`. */
void bn_paint_unlit(bn_pool *pool, const bn_picture *light, bn_bitmap *out);
