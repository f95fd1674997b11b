/* training.h: tracing a few thousand paths of a view, to learn where its light comes from. */
#pragma once

#include <stdatomic.h>

#include "shared/base/pool.h"
#include "shared/render/learn/learned.h"
#include "shared/render/path/world.h"

/* The result depends on the world, the camera and the sampling but for its seed: not on the pool.
 * Returns false if `cancel`, which may be NULL, became true. */
bool bn_train(const bn_world *world, bn_pool *pool, const Bn__RenderSpec *spec,
              const atomic_bool *cancel, bn_learned *out);
