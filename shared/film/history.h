/* history.h: light from before the camera moved, or from a coarser picture, put to use again. */
#pragma once

#include "shared/base/pool.h"
#include "shared/film/film.h"
#include "shared/film/guides.h"

/* Adds to each pixel of `to` the indirect light that `from` holds for the same surface, counted as
 * `max_samples` at most; a surface that `from` did not see gets none. The two may differ in camera
 * and size, but not in geometry, lighting or groups. Diffuse light takes on the albedo of `to`. */
void bn_history_reproject(bn_pool *pool, const bn_film *from, const bn_guides *from_guides,
                          float max_samples, bn_film *to, const bn_guides *to_guides);
