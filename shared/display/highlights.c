#include "shared/display/highlights.h"

enum { SPANS = BN_HIGHLIGHT_KNOTS - 1 };

static const struct {
    float knee;               /* Exposed light below this is left alone... */
    float knee_stops;         /* ...as is all up to so far above the median. */
    float view_from, view_to; /* The shares of the picture whose level is brought down to white. */
    float most_stops;         /* Brighter things, such as lamps, burn out. */
    float flattest;           /* Slope, in stops for a stop. */
    float easing; /* The most that a span's slope may fall below that of the one before. */
} TUNING = {.knee = 0.55f,
            .knee_stops = 0.3f,
            .view_from = 0.965f,
            .view_to = 0.99f,
            .most_stops = 5,
            .flattest = 0.15f,
            .easing = 0.55f};

/* How much each span deserves to keep its slope: the root of its share of the picture. */
static void find_claims(const bn_cells *cells, float low, float span, float claims[SPANS]) {
    for (size_t i = 0; i < SPANS; i++) {
        float centre = low + ((float)i + 0.5f) * span, share = 1e-4f;
        for (const bn_cell *cell = cells->cells; cell < cells->cells + cells->count; cell++)
            share += cell->weight * bn_max(1 - fabsf(cell->stops - centre), 0);
        claims[i] = sqrtf(share);
    }
}

/* Returns their mean. */
static float find_slopes(const float claims[SPANS], float scale, float span, float slopes[SPANS]) {
    float before = 1, sum = 0, fall = powf(TUNING.easing, 2 * span);
    for (size_t i = 0; i < SPANS; i++)
        sum += before = slopes[i] =
            bn_clamp(scale * claims[i], bn_max(before * fall, TUNING.flattest), 1);
    return sum / SPANS;
}

bn_highlight_curve bn_highlight_curve_for(const bn_cells *cells, float exposure_stops, float amount,
                                          float white) {
    bn_highlight_curve curve = {0};
    if (cells->count == 0) return curve;
    float low = bn_max(log2f(TUNING.knee) - exposure_stops,
                       bn_cells_level(cells, 0.45f, 0.55f) + TUNING.knee_stops);
    float view = bn_cells_level(cells, TUNING.view_from, TUNING.view_to);
    float excess = view + exposure_stops - log2f(white),
          lowered = amount * bn_min(excess, TUNING.most_stops);
    float high = view - bn_max(excess - TUNING.most_stops, 0), span = (high - low) / SPANS;
    if (!(lowered > 0 && span > 0.01f && low + exposure_stops < 16)) return curve;

    float claims[SPANS], slopes[SPANS], least = 0, most = 100;
    find_claims(cells, low, span, claims);
    for (int i = 0; i < 24; i++) {
        float scale = (least + most) / 2;
        *(find_slopes(claims, scale, span, slopes) < 1 - lowered / (high - low) ? &least : &most) =
            scale;
    }
    curve.active = true;
    curve.from[0] = curve.to[0] = exp2f(low + exposure_stops);
    for (size_t i = 0; i < SPANS; i++) {
        curve.from[i + 1] = curve.from[i] * exp2f(span);
        curve.to[i + 1] = curve.to[i] * exp2f(span * slopes[i]);
    }
    return curve;
}
