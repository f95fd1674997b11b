/* sky.h: the environments that Bounce paints itself, as latitude-longitude maps in nits. */
#pragma once

#include "shared/base/vec.h"

enum { BN_PAINTED_WIDTH = 128, BN_PAINTED_HEIGHT = 64 };

typedef struct {
    bn_vec3 texels[BN_PAINTED_HEIGHT][BN_PAINTED_WIDTH];
} bn_painted_map;

typedef struct {
    float sun_elevation_deg;
    float haze;  /* In multiples of a clear day's. */
    float cloud; /* The share of the CIE overcast sky in a mix with the clear one. */
} bn_weather;

/* The sky over plain ground, without the sun itself, which lies above the map's centre.
 * Returns the sun's light, in lux on a surface that faces it. */
bn_vec3 bn_paint_sky(bn_painted_map *map, bn_weather weather);
void bn_paint_studio(bn_painted_map *map);

/* Towards a point of any such map, from (0, 0) at the top left. Its centre lies towards -Z. */
bn_vec3 bn_map_direction(bn_vec2 point);
