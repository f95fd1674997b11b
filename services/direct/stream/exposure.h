/* exposure.h: automatic exposure over time. It glides after a moving camera, and holds still while
 * a light is edited, since it would otherwise undo the edit. */
#pragma once

#include "proto/spec.pb-c.h"
#include "shared/film/picture.h"

#include <stdbool.h>

/* A zeroed one has seen nothing yet. */
typedef struct {
    bool known, holding;
    float stops;
} bn_exposure;

void bn_exposure_follow_spec(bn_exposure *exposure, const Bn__RenderSpec *before,
                             const Bn__RenderSpec *after);
/* Moves `share` of the way to what suits the picture of a pass, and returns the stops to show it
 * with: the display's own, if it has any. */
float bn_exposure_adapt(bn_exposure *exposure, const Bn__Display *display, Bn__Pass pass,
                        const bn_picture *picture, float share);
