/* results.h: a measurement as JSON (docs/measuring.md), from which its other forms are made.
 * Pure functions, which return new references. */
#pragma once

#include "services/gateway/measure/quantity.h"

/* The key of a quantity in a point. */
extern const char *const bn_quantity_keys[BN_QUANTITY_COUNT];

/* A plane as described, and its edit, with the places of its points and no values yet. */
json_t *bn_results_plane(const json_t *described, const json_t *edit);
/* A copy of the plane with those values. Lux come first. */
json_t *bn_results_with(const json_t *plane, bn_quantity_kind kind, const bn_readings *readings,
                        double target_error);
/* To six digits, which is all that a float holds. */
json_t *bn_results_number(double value);
