/* cache_lookup.h: a preview's paths end in the light cache, and a few go on to update it. Those are
 * traced in full and never read the cache, so its errors do not feed on themselves. */
#pragma once

#include "shared/render/path/batch.h"

/* Returns whether the cache has given the path the rest of its light. */
bool bn_cache_lookup(bn_batch *batch, bn_path *path, const bn_ray_cursor *cursor);
/* Once all of the batch's paths have ended. */
void bn_cache_apply_updates(const bn_batch *batch);
