/* look.h: the settings that turn light into colours. Views, set-ups and stills each keep a look. */
#pragma once

#include "services/gateway/project/edited_scene.h"
#include "services/gateway/workspace/settings.h"

/* The names of those settings, up to a NULL. A held exposure is not among them: it passes. */
extern const char *const bn_look_fields[];

json_t *bn_settings_look(const bn_settings *settings);
/* Gives the settings that look, or for NULL the default one, and ends a hold. */
void bn_settings_set_look(bn_settings *settings, const json_t *look);

/* The same look and shape, no larger than that, with that many samples and all else as usual. */
bn_settings bn_settings_for_glance(const bn_settings *settings, uint32_t longer_side,
                                   uint32_t samples);

/* Gives them the look of the design's set-up, if it has one, and ends a hold. */
void bn_settings_enter_setup(bn_settings *settings, const bn_design *design, const char *setup);
/* The name of the set-up that has the edits' light, or NULL. */
const char *bn_design_setup_in_use(const bn_design *design, const json_t *edits);

/* Another scene starts with the look of the set-up that it is in, or else the default one. */
void bn_look_enter_scene(bn_settings *settings, const bn_edited_scene *scene);
/* What a change within one scene does to the look. A set-up brings its own. An edit holds automatic
 * exposure at `metered_stops`, unless that is NaN, so that the designer sees the light change. */
void bn_look_follow_scene(bn_settings *settings, const bn_edited_scene *last,
                          const bn_edited_scene *next, double metered_stops);
