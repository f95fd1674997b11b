/* highlights.h: highlight recovery: a curve that brings a window's view down to where a screen can
 * show it. It takes its stops from the levels that the picture hardly has, such as those between
 * the walls and the view, so both keep their contrast. It is one rising curve for the whole
 * picture, which therefore has no halo and no reversed edge. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "shared/display/cells.h"

enum { BN_HIGHLIGHT_KNOTS = 17 };

/* From exposed luminance to exposed luminance: straight between the knots, and in proportion
 * outside them. A zeroed one changes nothing. */
typedef struct {
    bool active;
    float from[BN_HIGHLIGHT_KNOTS], to[BN_HIGHLIGHT_KNOTS];
} bn_highlight_curve;

/* `amount` is from 0 to 1. `white` is the exposed luminance that the tone map shows as nearly
 * white. */
bn_highlight_curve bn_highlight_curve_for(const bn_cells *cells, float exposure_stops, float amount,
                                          float white);
