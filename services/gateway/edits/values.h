/* values.h: reading and writing the values of a checked edits document. An `object` may be NULL. */
#pragma once

#include "services/gateway/base/fields.h"
#include "shared/scene/values.h"

double bn_edit_number(const json_t *object, const char *key, double absent);
const char *bn_edit_text(const json_t *object, const char *key, const char *absent);

bn_vec3 bn_json_triple(const json_t *array);
json_t *bn_triple_json(bn_vec3 value);

bn_vec3 bn_edit_direction(const json_t *object, const char *key, bn_vec3 absent); /* Of length 1. */
Bn__Vec3 bn_json_point(const json_t *array);
json_t *bn_point_json(Bn__Vec3 point);
/* The horizontal axis of a surface that faces that way; +X if it lies flat. */
bn_vec3 bn_level_axis(bn_vec3 facing);
/* Turns `v` about a unit axis at right angles to it: clockwise, looking along the axis. */
bn_vec3 bn_turned(bn_vec3 v, bn_vec3 axis, double degrees);

/* What "on" and "dimmer" together multiply a light by. */
float bn_edit_dimming(const json_t *edit);
/* The colour in kelvin, or else in RGB, or else `absent`; with a luminance of 1 unless black. */
bn_vec3 bn_edit_tint(const json_t *edit, const char *kelvin_key, const char *color_key,
                     bn_vec3 absent);
/* A tint as a colour picker shows it, with its largest component at 1. */
json_t *bn_tint_json(bn_vec3 tint);
