/* quantity.h: tracing one quantity at the points of one plane. */
#pragma once

#include "services/gateway/measure/hidden_render.h"
#include "services/gateway/measure/order.h"
#include "services/gateway/measure/readings.h"

typedef enum { BN_LUX, BN_DAYLIGHT_FACTOR, BN_SUN_HOURS, BN_QUANTITY_COUNT } bn_quantity_kind;

typedef struct {
    bn_hidden_render_config render;
    const Bn__RenderSpec *spec; /* Of any picture of the scene. */
    const json_t *environment;  /* As described. */
    const bn_measurement_order *order;
    const json_t *plane; /* Its edit. */
    /* Given each better set of readings, and about how much of the work is done. */
    void (*report)(void *context, const bn_readings *readings, double progress);
    void *context;
} bn_quantity_task;

/* Blocks until the last report has been made. */
bool bn_quantity_measure(bn_quantity_kind kind, const bn_quantity_task *task, bn_error *err);
