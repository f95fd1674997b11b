/* emission.h: the light that a path's ray runs into, weighed against sampling that light. */
#pragma once

#include "shared/render/path/batch.h"

/* Adds what shines along the ray from `since` up to where it has come: rectangular lamps, and the
 * surface at the cursor or else the environment. */
void bn_collect_emission(bn_batch *batch, bn_path *path, const bn_ray_cursor *cursor, float since);

/* An unlit surface is a picture to the camera and to mirrors, and ends their paths. To all other
 * light it is matte paint. */
static inline bool bn_shows_unlit(const bn_path *path, const bn_ray_cursor *cursor) {
    return cursor->material->unlit && !path->blurred;
}
