/* sensors.h: the points of Sampling.grids, laid out as a picture so that they are traced like one.
 * Each point is a square block of pixels, and blocks run row by row through grid after grid. The
 * pixels of a block are separate estimates of one value, so their spread gives its error. */
#pragma once

#include <stdbool.h>

#include "proto/spec.pb-c.h"

enum {
    BN_MAX_SENSORS = 20000,
    /* Where walls reflect 95%, a picture's limit would cut off nearly 4% of the light. */
    BN_MAX_SENSOR_BOUNCES = 1024,
    BN_SENSOR_SIDE = 4,
    BN_SENSOR_PIXELS = BN_SENSOR_SIDE * BN_SENSOR_SIDE,
};

typedef struct {
    Bn__Vec3 position;
    const Bn__Vec3 *normal;
} bn_sensor;

/* A value and its standard error. */
typedef struct {
    double value, error;
} bn_estimate;

bn_estimate bn_sensor_estimate(const float pixels[BN_SENSOR_PIXELS]);

/* Sets the picture's size to fit the grids. */
void bn_sensors_fit(Bn__Sampling *sampling);
/* The number of the point that a pixel shows. The last blocks may have none. */
uint32_t bn_sensor_of_pixel(const Bn__Sampling *sampling, uint32_t x, uint32_t y);
/* False past the last point. */
bool bn_sensor_at(const Bn__Sampling *sampling, uint32_t number, bn_sensor *out);
