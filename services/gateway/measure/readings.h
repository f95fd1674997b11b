/* readings.h: the values at a grid's points, and deciding when they are good enough.
 * Pure functions. Errors are standard errors. */
#pragma once

#include "shared/base/file.h"
#include "shared/scene/sensors.h"

typedef struct {
    bn_estimate *points; /* For free(). */
    uint32_t count;
    uint32_t samples; /* Of each pixel. */
    bn_estimate mean;
    double min, max;
} bn_readings;

/* From the PFM of a picture of the sampling's one grid, each value times `scale`. */
bool bn_readings_from_pfm(bn_bytes pfm, const Bn__Sampling *sampling, uint32_t samples,
                          double scale, bn_readings *out, bn_error *err);

uint32_t bn_readings_first_samples(uint32_t points);
/* The samples to go on to, so that the mean's relative error falls below `target`; or 0 to stop.
 * While it is cheap it goes on for the sake of single points, which the minimum depends on. */
uint32_t bn_readings_next_samples(const bn_readings *readings, double target);
static inline bool bn_readings_meet(const bn_readings *readings, double target) {
    return readings->mean.error <= target * readings->mean.value;
}
