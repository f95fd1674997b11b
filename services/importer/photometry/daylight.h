/* daylight.h: how bright the place that an environment map shows is likely to have been.
 * Most maps are photographs at an arbitrary exposure, so only their contrasts mean anything. */
#pragma once

#include <jansson.h>

#include "shared/scene/texture.h"

/* Adds to the report `lux`, what the map gives open ground as it is; `shows`, one of "sun",
 * "clouds", "dusk" and "lamps"; `suggested_lux`; and `calibrated`, which holds if the file states
 * its unit or is as bright as what it shows. */
void bn_daylight_describe(bn_texture_level map, bool unit_stated, json_t *report);
