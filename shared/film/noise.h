/* noise.h: how far pooled samples still are from their limit. */
#pragma once

#include "shared/film/film.h"

/* The root mean square, over the tile, of each pixel's standard error relative to its brightness.
 * INFINITY while there are too few samples to tell. */
float bn_noise_of(const bn_film *film, bn_tile tile);
