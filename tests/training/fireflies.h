/* fireflies.h: light that rare paths bring, as through a hairline gap. A room that is really lit so
 * would need far too many samples for a clean target. */
#pragma once

#include "shared/base/rng.h"
#include "tests/training/example.h"

/* A copy of one of the example's films with the same light to be expected, but for much of the
 * light coming in a few samples. It lasts until the next call. */
bn_film *bn_with_fireflies(const bn_example *example, size_t index, bn_rng *rng);
