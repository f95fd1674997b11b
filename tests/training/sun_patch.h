/* sun_patch.h: paints a random patch of striped sunlight on an example. Few pieces of a room have
 * sharp shadows, and these cost no tracing and have an exact target. */
#pragma once

#include "shared/base/rng.h"
#include "tests/training/example.h"

/* Returns a bn_example_variant. */
bn_example bn_with_sun_patch(const bn_example *example, size_t film, bn_rng *rng);
