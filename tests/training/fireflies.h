/* fireflies.h: light that rare paths bring, as through a hairline gap. A room that is really lit so
 * would need far too many samples for a clean target. */
#pragma once

#include "shared/base/rng.h"
#include "tests/training/example.h"

/* A bn_example_variant with the same light to be expected, much of it in a few samples. */
bn_example bn_with_fireflies(const bn_example *example, size_t index, bn_rng *rng);
