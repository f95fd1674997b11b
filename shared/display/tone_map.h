/* tone_map.h: from linear light to sRGB bytes. */
#pragma once

#include "proto/spec.pb-c.h"
#include "shared/base/pool.h"
#include "shared/base/vec.h"
#include "shared/display/highlights.h"

typedef struct {
    const bn_picture *light;
    bn_bitmap *out; /* Of the same size. */
    bn_vec3 gain;
    Bn__Display__ToneMap curve;
    bn_highlight_curve highlights;
} bn_tone_params;

/* A task on a bn_tone_params, for each row. */
bn_task bn_tone_map_row;
