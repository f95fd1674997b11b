/* settings.h: how a picture is sampled and shown. docs/api.md explains the members. NaN stands for
 * the API's null or "auto". */
#pragma once

#include "proto/spec.pb-c.h"
#include "services/gateway/base/json.h"

/* In the order of Bn__Pass. */
#define BN_PASSES "beauty|direct|indirect|albedo|normal|position|samples|illuminance"

typedef struct {
    uint32_t width, height;
    uint32_t target_spp, samples_per_worker; /* Exactly one of them is 0. */
    uint32_t bounces, seed;
    int quality; /* A Bn__Goal__Quality. */
    double noise_target;
    int gather; /* A Bn__Gather__Mode. */
    double gather_radius, gather_samples, gather_distance, gather_angle;
    double exposure, exposure_hold, exposure_compensation, white_balance_k, highlight_recovery;
    int tone_map; /* A Bn__Display__ToneMap. */
    int pass;     /* A Bn__Pass. */
} bn_settings;

bn_settings bn_settings_default(void);
json_t *bn_settings_json(const bn_settings *settings);
/* `changes` may be NULL. If they are invalid, nothing changes. */
bool bn_settings_change(bn_settings *settings, const json_t *changes, uint32_t max_pixels,
                        bn_error *err);
/* The samples a pixel that finish the picture when `workers` are requested. */
uint32_t bn_settings_target(const bn_settings *settings, uint32_t workers);

Bn__Sampling bn_settings_sampling(const bn_settings *settings);
Bn__Goal bn_settings_goal(const bn_settings *settings, uint32_t workers);
/* The result points to *gather, which this fills. */
Bn__Display bn_settings_display(const bn_settings *settings, Bn__Gather *gather);
