/* shadow.h: how much of a light's sample gets to the surface that took it. */
#pragma once

#include "shared/render/path/world.h"

/* The share of light that gets along a shadow ray. */
bn_vec3 bn_transmittance(const bn_world *world, const bn_span *span);
