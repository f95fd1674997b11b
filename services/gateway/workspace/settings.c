#include "services/gateway/workspace/settings.h"

#include "services/gateway/base/fields.h"
#include "shared/base/color.h"
#include "shared/base/limits.h"
#include "shared/scene/values.h"

/* Each in the order of its enum in view.proto. */
#define QUALITIES "final|preview|live"
#define GATHERS "smooth|exact|oidn|off"
#define TONE_MAPS "filmic|neutral|linear"

enum { DEFAULT_SAMPLES_PER_WORKER = 256 };

static const bn_field FIELDS[] = {
    {"width", BN_FIELD_WHOLE, 1, BN_MAX_PICTURE_SIDE},
    {"height", BN_FIELD_WHOLE, 1, BN_MAX_PICTURE_SIDE},
    {"target_spp", BN_FIELD_WHOLE, 1, BN_MAX_SAMPLES, .nullable = true},
    {"samples_per_worker", BN_FIELD_WHOLE, 1, BN_MAX_SAMPLES, .nullable = true},
    {"bounces", BN_FIELD_WHOLE, 0, BN_MAX_BOUNCES},
    {"seed", BN_FIELD_WHOLE, 0, UINT32_MAX},
    {"quality", BN_FIELD_WORD, .words = QUALITIES},
    {"noise_target", BN_FIELD_NUMBER, 0.0001, 1, .nullable = true},
    {"gather", BN_FIELD_WORD, .words = GATHERS},
    {"gather_radius", BN_FIELD_NUMBER, 0, BN_MAX_GATHER_RADIUS_PX, .nullable = true},
    {"gather_samples", BN_FIELD_WHOLE, 0, UINT32_MAX, .nullable = true},
    {"gather_distance", BN_FIELD_NUMBER, 0, 1e12, .nullable = true},
    {"gather_angle", BN_FIELD_NUMBER, 0, 180, .nullable = true},
    {"exposure", BN_FIELD_NUMBER, -64, 64, .words = "auto"},
    {"exposure_compensation", BN_FIELD_NUMBER, -32, 32},
    {"white_balance_k", BN_FIELD_NUMBER, BN_MIN_KELVIN, BN_MAX_KELVIN},
    {"tone_map", BN_FIELD_WORD, .words = TONE_MAPS},
    {"pass", BN_FIELD_WORD, .words = BN_PASSES},
    {"epoch", BN_FIELD_READ_ONLY},
    {0},
};

static json_t *default_settings(void) {
    return json_pack("{si si sn si si si ss sn ss sn sn sn sn ss sf sf ss ss}", "width", 1280,
                     "height", 720, "target_spp", "samples_per_worker", DEFAULT_SAMPLES_PER_WORKER,
                     "bounces", 8, "seed", 0, "quality", "live", "noise_target", "gather", "smooth",
                     "gather_radius", "gather_samples", "gather_distance", "gather_angle",
                     "exposure", "auto", "exposure_compensation", 0.0, "white_balance_k", 6500.0,
                     "tone_map", "filmic", "pass", "beauty");
}

static uint32_t whole_at(const json_t *settings, const char *key) {
    return (uint32_t)bn_json_number_at(settings, key);
}

/* Leaves exactly one of the two targets set: the one that is new. */
static bool choose_target(const json_t *before, const json_t *changes, json_t *settings,
                          bn_error *err) {
    static const char *const FIXED = "target_spp", *const PER_WORKER = "samples_per_worker";
    bool fixed = whole_at(settings, FIXED), per_worker = whole_at(settings, PER_WORKER);
    if (!fixed && !per_worker)
        json_object_set_new(settings, PER_WORKER, json_integer(DEFAULT_SAMPLES_PER_WORKER));
    if (!fixed || !per_worker) return true;
    const char *old = whole_at(before, FIXED) ? FIXED : PER_WORKER;
    if (json_object_get(changes, old) && whole_at(changes, old) != whole_at(before, old))
        return bn_fail(err, "set either target_spp or samples_per_worker, not both");
    json_object_set_new(settings, old, json_null());
    return true;
}

static bool check_size(const json_t *settings, uint32_t max_pixels, bn_error *err) {
    uint32_t width = whole_at(settings, "width"), height = whole_at(settings, "height");
    return width * height <= max_pixels ||
           bn_fail(err, "a width and height of %ux%u pass the limit of %u pixels%s", width, height,
                   max_pixels,
                   max_pixels < BN_MAX_PICTURE_PIXELS ? " for the live view: order a still" : "");
}

json_t *bn_settings_change(const json_t *base, const json_t *changes, uint32_t max_pixels,
                           bn_error *err) {
    json_t *before = base ? json_incref((json_t *)base) : default_settings();
    json_t *settings = bn_fields_apply(FIELDS, before, changes, err);
    bool ok = settings && choose_target(before, changes, settings, err) &&
              check_size(settings, max_pixels, err);
    json_decref(before);
    if (ok) return settings;
    json_decref(settings);
    return NULL;
}

uint32_t bn_settings_target(const json_t *settings, uint32_t workers) {
    if (whole_at(settings, "target_spp")) return whole_at(settings, "target_spp");
    uint64_t samples = (uint64_t)(workers ? workers : 1) * whole_at(settings, "samples_per_worker");
    return samples < BN_MAX_SAMPLES ? (uint32_t)samples : BN_MAX_SAMPLES;
}

static int word_at(const json_t *settings, const char *key, const char *words) {
    return bn_word_index(words, bn_json_string_at(settings, key));
}

bool bn_settings_use_oidn(const json_t *settings) {
    return word_at(settings, "gather", GATHERS) == BN__GATHER__MODE__OIDN;
}

/* Leaves the field absent when the setting is null or "auto". */
#define SET_NUMBER(message, field, settings, key)                                                  \
    ((message)->has_##field = bn_json_has_number(settings, key),                                   \
     (message)->field = bn_json_number_at(settings, key))

Bn__Sampling bn_settings_sampling(const json_t *settings) {
    Bn__Sampling sampling = BN__SAMPLING__INIT;
    sampling.width = whole_at(settings, "width");
    sampling.height = whole_at(settings, "height");
    SET_NUMBER(&sampling, bounces, settings, "bounces");
    SET_NUMBER(&sampling, seed, settings, "seed");
    BN_SET(&sampling, meter, word_at(settings, "pass", BN_PASSES) == BN__PASS__ILLUMINANCE);
    return sampling;
}

Bn__Goal bn_settings_goal(const json_t *settings, uint32_t workers) {
    Bn__Goal goal = BN__GOAL__INIT;
    goal.quality = word_at(settings, "quality", QUALITIES);
    goal.samples = bn_settings_target(settings, workers);
    SET_NUMBER(&goal, noise, settings, "noise_target");
    return goal;
}

Bn__Display bn_settings_display(const json_t *settings, Bn__Gather *gather) {
    bn__gather__init(gather);
    BN_SET(gather, mode, word_at(settings, "gather", GATHERS));
    SET_NUMBER(gather, radius_px, settings, "gather_radius");
    SET_NUMBER(gather, samples, settings, "gather_samples");
    SET_NUMBER(gather, distance, settings, "gather_distance");
    SET_NUMBER(gather, angle_deg, settings, "gather_angle");

    Bn__Display display = BN__DISPLAY__INIT;
    display.gather = gather;
    BN_SET(&display, pass, word_at(settings, "pass", BN_PASSES));
    BN_SET(&display, tone_map, word_at(settings, "tone_map", TONE_MAPS));
    SET_NUMBER(&display, exposure_stops, settings, "exposure");
    SET_NUMBER(&display, compensation_stops, settings, "exposure_compensation");
    SET_NUMBER(&display, white_balance_k, settings, "white_balance_k");
    return display;
}
