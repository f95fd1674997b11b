/* meter.h: exposure and white balance as an interior photographer would set them: for the room,
 * and not for its windows and lamps. There must be at least one cell. */
#pragma once

#include "shared/display/cells.h"

#define BN_DAYLIGHT_KELVIN 6500.0f

float bn_meter_stops(const bn_cells *cells);
/* The light that should look white. Lamps keep a little of their warmth, as they do to the eye. */
float bn_meter_kelvin(const bn_cells *cells);
