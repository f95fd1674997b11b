/* values.h: reading and writing the values of a checked edits document. An `object` may be NULL. */
#pragma once

#include "services/gateway/base/fields.h"
#include "shared/scene/values.h"

double bn_edit_number(const json_t *object, const char *key, double absent);
const char *bn_edit_text(const json_t *object, const char *key, const char *absent);

bn_vec3 bn_json_triple(const json_t *array);
json_t *bn_triple_json(bn_vec3 value);

/* What "on" and "dimmer" together multiply a light by. */
float bn_edit_dimming(const json_t *edit);
/* The colour in kelvin, or else in RGB, or else `absent`; with a luminance of 1 unless black. */
bn_vec3 bn_edit_tint(const json_t *edit, const char *kelvin_key, const char *color_key,
                     bn_vec3 absent);
/* A tint as a colour picker shows it, with its largest component at 1. */
json_t *bn_tint_json(bn_vec3 tint);
