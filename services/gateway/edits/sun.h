/* sun.h: where the sun stands, seen from a place on Earth. */
#pragma once

#include <stdbool.h>

typedef struct {
    double elevation_deg;
    double azimuth_deg; /* Clockwise from north. */
} bn_sun;

/* "2030-06-21", as the days from 1970-01-01 to its start. */
bool bn_sun_parse_date(const char *text, double *days);
/* "17:30" or "17:30:15", as a fraction of the day. */
bool bn_sun_parse_time(const char *text, double *days);

/* From sunrise to sunset, in days as below. They are equal in the polar night. */
typedef struct {
    double start, end;
} bn_sun_day;

bn_sun_day bn_sun_day_at(double latitude_deg, double longitude_deg, double date_days);
/* `utc_days` counts from 1970-01-01 00:00 UTC. Good to a tenth of a degree, without refraction. */
bn_sun bn_sun_position(double latitude_deg, double longitude_deg, double utc_days);
