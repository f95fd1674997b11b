/* order.h: what a measurement is asked for. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "shared/base/error.h"

typedef struct {
    uint32_t bounces, seed;
    double error; /* The standard error of each plane's mean, as a share of it. */
    bool daylight_factor;
    char sun_date[16]; /* Empty unless hours of sun are wanted. */
    double area_m2;    /* 0 takes it from the planes. */
} bn_measurement_order;

/* `body` may be NULL. `lighting` is the scene's description, which must allow such a measurement.
 */
bool bn_measurement_order_read(const json_t *body, const json_t *lighting,
                               bn_measurement_order *out, bn_error *err);
