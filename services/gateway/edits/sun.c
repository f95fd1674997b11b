#include "services/gateway/edits/sun.h"

#include <math.h>
#include <time.h>

static const double DEGREE = M_PI / 180, SECONDS_A_DAY = 86400;

bool bn_sun_parse_date(const char *text, double *days) {
    struct tm date = {0};
    const char *end = strptime(text, "%Y-%m-%d", &date);
    if (!end || *end || date.tm_year < 0 || date.tm_year > 300) return false;
    int day = date.tm_mday;
    *days = (double)timegm(&date) / SECONDS_A_DAY;
    return date.tm_mday == day; /* timegm turns 30 February into a day of March. */
}

bool bn_sun_parse_time(const char *text, double *days) {
    struct tm clock = {0};
    const char *end = strptime(text, "%H:%M", &clock);
    if (end && *end) end = strptime(end, ":%S", &clock);
    *days = (clock.tm_hour * 3600 + clock.tm_min * 60 + clock.tm_sec) / SECONDS_A_DAY;
    return end && !*end;
}

/* The Astronomical Almanac's low-precision formulas. */
bn_sun bn_sun_position(double latitude_deg, double longitude_deg, double utc_days) {
    double days = utc_days - 10957.5; /* Since noon of 2000-01-01. */
    double anomaly = (357.528 + 0.9856003 * days) * DEGREE;
    double ecliptic_longitude =
        (280.460 + 0.9856474 * days + 1.915 * sin(anomaly) + 0.020 * sin(2 * anomaly)) * DEGREE;
    double obliquity = (23.439 - 4e-7 * days) * DEGREE;
    double right_ascension =
        atan2(cos(obliquity) * sin(ecliptic_longitude), cos(ecliptic_longitude));
    double declination = asin(sin(obliquity) * sin(ecliptic_longitude));

    double sidereal_time = (280.46062 + 360.98564737 * days + longitude_deg) * DEGREE;
    double hour_angle = sidereal_time - right_ascension, latitude = latitude_deg * DEGREE;
    double in_meridian = cos(declination) * cos(hour_angle);
    double up = sin(latitude) * sin(declination) + cos(latitude) * in_meridian;
    double north = cos(latitude) * sin(declination) - sin(latitude) * in_meridian;
    double east = -cos(declination) * sin(hour_angle);
    return (bn_sun){.elevation_deg = atan2(up, hypot(north, east)) / DEGREE,
                    .azimuth_deg = fmod(atan2(east, north) / DEGREE + 360, 360)};
}

bn_sun_day bn_sun_day_at(double latitude_deg, double longitude_deg, double date_days) {
    enum { STEPS = 24 * 60 * 4 };
    double noon = date_days + 0.5 - longitude_deg / 360;
    bn_sun_day day = {noon, noon};
    for (int step = 0; step <= STEPS; step++) {
        double time = noon - 0.5 + (double)step / STEPS;
        if (bn_sun_position(latitude_deg, longitude_deg, time).elevation_deg > 0)
            day = (bn_sun_day){fmin(day.start, time), fmax(day.end, time)};
    }
    return day;
}
