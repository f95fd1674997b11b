#include "services/gateway/measure/readings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "shared/base/limits.h"
#include "shared/base/memory.h"

/* With fewer paths, a rare way for light to come in may not have shown yet. */
static const double FIRST_PATHS = 0x1p17, MOST_PATHS = 0x1p30;
/* A point counts as no darker than this share of the mean, or shadows would never be done. */
static const double DARKEST_SHARE = 0.05;

/* Paths are spent, up to a limit, until single points err by no more than a multiple of the target.
 */
static const struct { double point_error, paths; } POINT_GOALS[] = {{0.4, 0x1p21}, {6, 0x1p23}};

bool bn_readings_from_pfm(bn_bytes pfm, const Bn__Sampling *sampling, uint32_t samples,
                          double scale, bn_readings *out, bn_error *err) {
    size_t width = sampling->width, height = sampling->height,
           bytes = width * height * 3 * sizeof(float);
    if (pfm.size <= bytes) return bn_fail(err, "the renderer's readings are incomplete");
    uint32_t count = sampling->grids[0]->columns * sampling->grids[0]->rows;
    *out = (bn_readings){bn_alloc(count, sizeof(bn_estimate)), count, samples, .min = INFINITY};
    double variance = 0;
    for (uint32_t point = 0; point < count; point++) {
        size_t across = width / BN_SENSOR_SIDE, left = point % across * BN_SENSOR_SIDE,
               top = point / across * BN_SENSOR_SIDE;
        float pixels[BN_SENSOR_PIXELS];
        for (size_t i = 0; i < BN_SENSOR_PIXELS; i++) {
            size_t from_bottom = height - 1 - (top + i / BN_SENSOR_SIDE);
            size_t at = (from_bottom * width + left + i % BN_SENSOR_SIDE) * 3 * sizeof(float);
            memcpy(&pixels[i], pfm.data + pfm.size - bytes + at, sizeof(float));
        }
        bn_estimate raw = bn_sensor_estimate(pixels), read = {scale * raw.value, scale * raw.error};
        out->points[point] = read;
        out->mean.value += read.value / count;
        variance += read.error * read.error;
        out->min = fmin(out->min, read.value);
        out->max = fmax(out->max, read.value);
    }
    out->mean.error = sqrt(variance) / count;
    return true;
}

/* A power of two, at which the sampler's points are spread most evenly. */
static uint32_t samples_for(double paths, uint32_t points) {
    double samples = exp2(ceil(log2(fmax(paths / points / BN_SENSOR_PIXELS, 4))));
    return (uint32_t)fmin(samples, BN_MAX_SAMPLES);
}

uint32_t bn_readings_first_samples(uint32_t points) { return samples_for(FIRST_PATHS, points); }

/* The root mean square of the points' relative errors. */
static double point_error(const bn_readings *readings) {
    double squares = 0;
    for (const bn_estimate *point = readings->points; point < readings->points + readings->count;
         point++)
        squares += pow(point->error / fmax(point->value, DARKEST_SHARE * readings->mean.value), 2);
    return sqrt(squares / readings->count);
}

uint32_t bn_readings_next_samples(const bn_readings *readings, double target) {
    if (!(readings->mean.value > 0)) return 0;
    double paths = (double)readings->samples * readings->count * BN_SENSOR_PIXELS;
    double wanted =
        fmin(paths * pow(readings->mean.error / readings->mean.value / target, 2), MOST_PATHS);
    for (size_t i = 0; i < BN_COUNT(POINT_GOALS); i++) {
        double needed =
            paths * pow(point_error(readings) / (POINT_GOALS[i].point_error * target), 2);
        wanted = fmax(wanted, fmin(needed, POINT_GOALS[i].paths / 2));
    }
    /* Errors often fall faster than the forecast, so it is checked again on the way. */
    uint32_t next = samples_for(fmin(wanted, 4 * paths), readings->count);
    return wanted > paths && next > readings->samples ? next : 0;
}
