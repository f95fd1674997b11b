/* settings.h: how a picture is sampled and shown, as the API and the data folder hold it: a JSON
 * object with every field. */
#pragma once

#include "proto/spec.pb-c.h"
#include "services/gateway/base/json.h"

/* In the order of Bn__Pass. */
#define BN_PASSES "beauty|direct|indirect|albedo|normal|position|samples|illuminance"

/* `base`, or the defaults if it is NULL, with the changes. NULL if they are invalid. */
json_t *bn_settings_change(const json_t *base, const json_t *changes, uint32_t max_pixels,
                           bn_error *err);
/* The samples a pixel that finish the picture when `workers` are requested. */
uint32_t bn_settings_target(const json_t *settings, uint32_t workers);
bool bn_settings_use_oidn(const json_t *settings);

Bn__Sampling bn_settings_sampling(const json_t *settings);
Bn__Goal bn_settings_goal(const json_t *settings, uint32_t workers);
/* The result points to *gather, which this fills. */
Bn__Display bn_settings_display(const json_t *settings, Bn__Gather *gather);
