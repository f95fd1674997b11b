#include "services/gateway/workspace/look.h"

#include <math.h>

#include "services/gateway/edits/edits.h"
#include "shared/base/limits.h"

const char *const bn_look_fields[] = {
    "exposure", "exposure_compensation", "white_balance_k", "highlight_recovery", "tone_map", NULL};

json_t *bn_settings_look(const bn_settings *settings) {
    json_auto_t *all = bn_settings_json(settings);
    return bn_json_pick(all, bn_look_fields);
}

void bn_settings_set_look(bn_settings *settings, const json_t *look) {
    bn_settings defaults = bn_settings_default();
    json_auto_t *usual = bn_settings_look(&defaults), *own = bn_json_pick(look, bn_look_fields);
    bn_settings_change(settings, usual, BN_MAX_PICTURE_PIXELS, &(bn_error){0});
    bn_settings_change(settings, own, BN_MAX_PICTURE_PIXELS, &(bn_error){0});
    settings->exposure_hold = NAN;
}

bn_settings bn_settings_for_glance(const bn_settings *settings, uint32_t longer_side,
                                   uint32_t samples) {
    bn_settings glance = bn_settings_default();
    json_auto_t *look = bn_settings_look(settings);
    bn_settings_set_look(&glance, look);
    glance.exposure_hold = settings->exposure_hold;
    double scale = fmin((double)longer_side / MAX(settings->width, settings->height), 1);
    glance.width = (uint32_t)fmax(round(settings->width * scale), 1);
    glance.height = (uint32_t)fmax(round(settings->height * scale), 1);
    glance.bounces = settings->bounces;
    glance.target_spp = samples;
    glance.samples_per_worker = 0;
    return glance;
}

void bn_settings_enter_setup(bn_settings *settings, const bn_design *design, const char *setup) {
    const json_t *look = json_object_get(json_object_get(design->setups, setup), "look");
    if (look) bn_settings_set_look(settings, look);
    settings->exposure_hold = NAN;
}

const char *bn_design_setup_in_use(const bn_design *design, const json_t *edits) {
    json_auto_t *light = bn_edits_setup(edits);
    const char *name = NULL;
    json_t *setup = NULL;
    json_object_foreach (design->setups, name, setup)
        if (json_equal(json_object_get(setup, "light"), light)) return name;
    return NULL;
}

void bn_look_enter_scene(bn_settings *settings, const bn_edited_scene *scene) {
    const char *setup = bn_design_setup_in_use(&scene->design, scene->edits);
    bn_settings_set_look(settings, NULL);
    if (setup) bn_settings_enter_setup(settings, &scene->design, setup);
}

static bool is_another_room(const bn_edited_scene *last, const bn_edited_scene *next) {
    return !last->model || !next->model || last->model != next->model ||
           !g_str_equal(last->option.text, next->option.text) ||
           last->lighting->environment->kind != next->lighting->environment->kind;
}

void bn_look_follow_scene(bn_settings *settings, const bn_edited_scene *last,
                          const bn_edited_scene *next, double metered_stops) {
    const char *setup = bn_design_setup_in_use(&next->design, next->edits);
    bool enters_setup =
        setup && g_strcmp0(setup, bn_design_setup_in_use(&last->design, last->edits));
    bool is_edited = !json_equal(last->edits, next->edits);
    if (enters_setup && is_edited)
        bn_settings_enter_setup(settings, &next->design, setup);
    else if (enters_setup || is_another_room(last, next))
        settings->exposure_hold = NAN;
    else if (is_edited && isnan(settings->exposure) && isnan(settings->exposure_hold))
        settings->exposure_hold = metered_stops;
}
