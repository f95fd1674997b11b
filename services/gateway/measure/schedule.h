/* schedule.h: the schedule of fittings, and their power for the floor's area. */
#pragma once

#include <jansson.h>

/* From a scene's described lighting. Returns `fittings`, `watts`, `area_m2`, `watts_per_m2` and
 * `lamps_without_watts`. An `area_m2` of 0 takes the area that the level planes cover. */
json_t *bn_schedule_make(const json_t *lighting, double area_m2);
