/* exposure.h: automatic exposure and white balance over time. They glide after a moving camera,
 * and come to rest where the picture and the display alone put them. */
#pragma once

#include <stdbool.h>

#include "shared/display/display.h"

/* A zeroed one has seen nothing yet. */
typedef struct {
    bool known;
    bn_look look;
} bn_exposure;

/* Moves `share` of the way to what suits the picture of a pass, and returns the look to show it
 * with. What the display sets by hand applies at once. */
bn_look bn_exposure_adapt(bn_exposure *exposure, const Bn__Display *display, Bn__Pass pass,
                          const bn_picture *picture, float share);
