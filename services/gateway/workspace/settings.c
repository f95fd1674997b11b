#include "services/gateway/workspace/settings.h"

#include "services/gateway/base/members.h"
#include "shared/base/color.h"
#include "shared/base/limits.h"
#include "shared/scene/values.h"

enum { DEFAULT_SAMPLES_PER_WORKER = 256 };

/* Words are in the order of their enums in spec.proto. */
#define ROW(...) BN_MEMBER(bn_settings, __VA_ARGS__)
static const bn_member MEMBERS[] = {
    ROW(width, BN_FIELD_WHOLE, 1, BN_MAX_PICTURE_SIDE, .unit = "pixels"),
    ROW(height, BN_FIELD_WHOLE, 1, BN_MAX_PICTURE_SIDE, .unit = "pixels"),
    ROW(target_spp, BN_FIELD_WHOLE, 1, BN_MAX_SAMPLES, .nullable = true,
        .label = "samples a pixel"),
    ROW(samples_per_worker, BN_FIELD_WHOLE, 1, BN_MAX_SAMPLES, .nullable = true,
        .label = "samples for each worker"),
    ROW(bounces, BN_FIELD_WHOLE, 0, BN_MAX_BOUNCES),
    ROW(seed, BN_FIELD_WHOLE, 0, UINT32_MAX, .expected = "a whole number from 0 to 4 billion"),
    ROW(quality, BN_FIELD_WORD, .words = "final|preview|live"),
    ROW(noise_target, BN_FIELD_NUMBER, 0.0001, 1, .nullable = true, .label = "noise to stop at"),
    ROW(gather, BN_FIELD_WORD, .words = "smooth|exact|oidn|off"),
    ROW(gather_radius, BN_FIELD_NUMBER, 0, BN_MAX_GATHER_RADIUS_PX, .nullable = true,
        .label = "gather's radius", .unit = "pixels"),
    ROW(gather_samples, BN_FIELD_WHOLE, 0, UINT32_MAX, .nullable = true,
        .label = "samples to gather", .expected = "a whole number from 0 to 4 billion"),
    ROW(gather_distance, BN_FIELD_NUMBER, 0, 1e12, .nullable = true, .label = "gather's distance",
        .expected = "a distance in metres"),
    ROW(gather_angle, BN_FIELD_NUMBER, 0, 180, .nullable = true, .label = "gather's angle",
        .unit = "°"),
    ROW(exposure, BN_FIELD_NUMBER, -64, 64, .words = "auto", .unit = "stops"),
    ROW(exposure_hold, BN_FIELD_NUMBER, -200, 200, .nullable = true, .label = "held exposure",
        .unit = "stops"),
    ROW(exposure_compensation, BN_FIELD_NUMBER, -32, 32, .label = "brightness", .unit = "stops"),
    ROW(white_balance_k, BN_FIELD_NUMBER, BN_MIN_KELVIN, BN_MAX_KELVIN, .words = "auto",
        .label = "white balance", .unit = "K"),
    ROW(highlight_recovery, BN_FIELD_NUMBER, 0, 1, .label = "highlight recovery"),
    ROW(tone_map, BN_FIELD_WORD, .words = "filmic|neutral|linear"),
    ROW(pass, BN_FIELD_WORD, .words = BN_PASSES),
    {{"epoch", BN_FIELD_READ_ONLY}},
    {{0}},
};

bn_settings bn_settings_default(void) {
    return (bn_settings){.width = 1280,
                         .height = 720,
                         .samples_per_worker = DEFAULT_SAMPLES_PER_WORKER,
                         .bounces = 8,
                         .quality = BN__GOAL__QUALITY__LIVE,
                         .noise_target = NAN,
                         .gather = BN__GATHER__MODE__SMOOTH,
                         .gather_radius = NAN,
                         .gather_samples = NAN,
                         .gather_distance = NAN,
                         .gather_angle = NAN,
                         .exposure = NAN,
                         .exposure_hold = NAN,
                         .highlight_recovery = 1,
                         .white_balance_k = 6500,
                         .tone_map = BN__DISPLAY__TONE_MAP__FILMIC,
                         .pass = BN__PASS__BEAUTY};
}

json_t *bn_settings_json(const bn_settings *settings) { return bn_members_json(MEMBERS, settings); }

/* Leaves exactly one of the two targets set: the one that is new. */
static bool choose_target(const bn_settings *before, bn_settings *after, bn_error *err) {
    if (!after->target_spp && !after->samples_per_worker)
        after->samples_per_worker = DEFAULT_SAMPLES_PER_WORKER;
    if (!after->target_spp || !after->samples_per_worker) return true;
    if (after->target_spp == before->target_spp)
        after->target_spp = 0;
    else if (after->samples_per_worker == before->samples_per_worker)
        after->samples_per_worker = 0;
    else
        return bn_fail(err, "set either target_spp or samples_per_worker, not both");
    return true;
}

bool bn_settings_change(bn_settings *settings, const json_t *changes, uint32_t max_pixels,
                        bn_error *err) {
    bn_settings changed = *settings;
    if (!bn_members_read(MEMBERS, changes, &changed, err) ||
        !choose_target(settings, &changed, err))
        return false;
    if (changed.width * changed.height > max_pixels)
        return bn_fail(err, "a width and height of %ux%u pass the limit of %u pixels%s",
                       changed.width, changed.height, max_pixels,
                       max_pixels < BN_MAX_PICTURE_PIXELS ? " for the live view: order a still"
                                                          : "");
    if (!isnan(changed.exposure)) changed.exposure_hold = NAN;
    *settings = changed;
    return true;
}

uint32_t bn_settings_target(const bn_settings *settings, uint32_t workers) {
    if (settings->target_spp) return settings->target_spp;
    uint64_t samples = (uint64_t)(workers ? workers : 1) * settings->samples_per_worker;
    return samples < BN_MAX_SAMPLES ? (uint32_t)samples : BN_MAX_SAMPLES;
}

Bn__Sampling bn_settings_sampling(const bn_settings *settings) {
    Bn__Sampling sampling = BN__SAMPLING__INIT;
    sampling.width = settings->width;
    sampling.height = settings->height;
    BN_SET(&sampling, bounces, settings->bounces);
    BN_SET(&sampling, seed, settings->seed);
    BN_SET(&sampling, meter, settings->pass == BN__PASS__ILLUMINANCE);
    return sampling;
}

Bn__Goal bn_settings_goal(const bn_settings *settings, uint32_t workers) {
    Bn__Goal goal = BN__GOAL__INIT;
    goal.quality = settings->quality;
    goal.samples = bn_settings_target(settings, workers);
    BN_SET_UNLESS_NAN(&goal, noise, settings->noise_target);
    return goal;
}

Bn__Display bn_settings_display(const bn_settings *settings, Bn__Gather *gather) {
    bn__gather__init(gather);
    BN_SET(gather, mode, settings->gather);
    BN_SET_UNLESS_NAN(gather, radius_px, settings->gather_radius);
    BN_SET_UNLESS_NAN(gather, samples, settings->gather_samples);
    BN_SET_UNLESS_NAN(gather, distance, settings->gather_distance);
    BN_SET_UNLESS_NAN(gather, angle_deg, settings->gather_angle);

    Bn__Display display = BN__DISPLAY__INIT;
    display.gather = gather;
    BN_SET(&display, pass, settings->pass);
    BN_SET(&display, tone_map, settings->tone_map);
    BN_SET_UNLESS_NAN(&display, exposure_stops, settings->exposure);
    BN_SET(&display, compensation_stops, settings->exposure_compensation);
    BN_SET_UNLESS_NAN(&display, hold_stops, settings->exposure_hold);
    BN_SET(&display, auto_white_balance, isnan(settings->white_balance_k));
    if (!display.auto_white_balance) BN_SET(&display, white_balance_k, settings->white_balance_k);
    BN_SET(&display, highlight_recovery, settings->highlight_recovery);
    return display;
}
