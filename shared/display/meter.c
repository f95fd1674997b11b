#include "shared/display/meter.h"

#include <stdlib.h>

#include "shared/base/color.h"

/* Levels are exposed light, of which the filmic curve shows 0.18 as middle grey and 1 as 211. */
static const struct {
    float window_stops; /* Above the median, where cells begin to count as windows and lamps... */
    float window_fade;  /* ...and so much further on, they do not count at all. */
    float shadow_stops; /* Below the median, past which cells count as no darker. */
    float mean_level;   /* Where the room's mean is put... */
    float light_level;  /* ...and where its lightest surfaces are; the two are averaged. */
    float lightest_from, lightest_to;
    float least_filled, most_filled; /* Between which a picture turns from an object into a room. */
    float object_stops; /* An object is seldom white, and is put at about middle grey instead. */
    float tint_stops;   /* A cell this far off the colours of black bodies is paint, not light. */
    float adaptation;   /* How far white follows the light, in reciprocal kelvin. */
    float warmest_k, coolest_k;
} TUNING = {.window_stops = 2,
            .window_fade = 1.5f,
            .shadow_stops = 3,
            .mean_level = 0.45f,
            .light_level = 0.95f,
            .lightest_from = 0.75f,
            .lightest_to = 0.95f,
            .least_filled = 0.65f,
            .most_filled = 0.85f,
            .object_stops = -1.5f,
            .tint_stops = 0.15f,
            .adaptation = 0.8f,
            .warmest_k = 2400,
            .coolest_k = 9000};

static void keep_the_room(const bn_cells *all, bn_cells *room) {
    float median = bn_cells_level(all, 0.45f, 0.65f), total = 0;
    *room = *all;
    for (bn_cell *cell = room->cells; cell < room->cells + room->count; cell++) {
        cell->weight *=
            1 - bn_clamp((cell->stops - median - TUNING.window_stops) / TUNING.window_fade, 0, 1);
        cell->stops = bn_max(cell->stops, median - TUNING.shadow_stops);
        total += cell->weight;
    }
    for (bn_cell *cell = room->cells; cell < room->cells + room->count; cell++)
        cell->weight /= total;
}

float bn_meter_stops(const bn_cells *cells) {
    bn_cells room;
    keep_the_room(cells, &room);
    float for_mean = log2f(TUNING.mean_level) - bn_cells_level(&room, 0, 1);
    float for_lightest =
        log2f(TUNING.light_level) - bn_cells_level(&room, TUNING.lightest_from, TUNING.lightest_to);
    float roomlike = bn_clamp(
        (cells->filled - TUNING.least_filled) / (TUNING.most_filled - TUNING.least_filled), 0, 1);
    return (for_mean + for_lightest) / 2 + (1 - roomlike) * TUNING.object_stops;
}

/* In stops: red over blue, and green over the two. */
static bn_vec2 warmth_and_tint(bn_vec3 color) {
    float least = 0.01f * bn_luminance(color);
    float red = log2f(bn_max(color.x, least)), blue = log2f(bn_max(color.z, least));
    return (bn_vec2){red - blue, log2f(bn_max(color.y, least)) - (red + blue) / 2};
}

enum { LOCUS_POINTS = 8 };

/* The colours of black bodies, at equal steps of reciprocal kelvin from the coolest. */
typedef struct {
    bn_vec2 points[LOCUS_POINTS];
} locus;

static float kelvin_along(float share) {
    return 1 / bn_lerp(1 / TUNING.coolest_k, 1 / TUNING.warmest_k, share);
}

/* How far along the locus a colour lies, from 0 to 1, and how far off it. */
static bn_vec2 place_on(const locus *l, bn_vec2 color) {
    size_t i = 0;
    while (i + 2 < LOCUS_POINTS && l->points[i + 1].x < color.x) i++;
    bn_vec2 a = l->points[i], b = l->points[i + 1];
    float t = (color.x - a.x) / (b.x - a.x), inside = bn_clamp(t, 0, 1);
    return (bn_vec2){((float)i + inside) / (LOCUS_POINTS - 1),
                     fabsf(color.y - bn_lerp(a.y, b.y, inside)) +
                         fabsf(t - inside) * (b.x - a.x) / 4};
}

/* The lightest surfaces are the likeliest to be white, so they count the most. */
float bn_meter_kelvin(const bn_cells *cells) {
    locus l;
    for (size_t i = 0; i < LOCUS_POINTS; i++)
        l.points[i] =
            warmth_and_tint(bn_rgb_from_kelvin(kelvin_along((float)i / (LOCUS_POINTS - 1))));
    bn_cells room;
    keep_the_room(cells, &room);
    float lightest = bn_cells_level(&room, TUNING.lightest_from, TUNING.lightest_to), sum = 0;
    float evidence = 0;
    for (const bn_cell *cell = room.cells; cell < room.cells + room.count; cell++) {
        bn_vec2 place = place_on(&l, warmth_and_tint(cell->color));
        float weight = cell->weight * exp2f(2 * bn_min(cell->stops - lightest, 0) -
                                            bn_square(place.y / TUNING.tint_stops));
        sum += weight / kelvin_along(place.x);
        evidence += weight;
    }
    /* With nothing near white to go by, it stays at daylight. */
    const float doubt = 0.005f, daylight = 1 / BN_DAYLIGHT_KELVIN;
    return 1 / bn_lerp(daylight, (sum + doubt * daylight) / (evidence + doubt), TUNING.adaptation);
}
