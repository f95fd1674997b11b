/* zones.h: time zones and their cities, from the system's tzdata.
 * Threads: any call, from any thread. What they return lasts as long as the process. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

bool bn_zone_exists(const char *zone);
/* The zone of the nearest city; NULL if tzdata is not installed. */
const char *bn_zone_nearest(double latitude_deg, double longitude_deg);
/* How far its clocks are ahead of UTC when they show that time, in days from 1970-01-01 00:00. */
double bn_zone_offset_h(const char *zone, double local_days);
/* Each with its name, country, zone, latitude_deg and longitude_deg. */
const json_t *bn_zone_cities(void);
