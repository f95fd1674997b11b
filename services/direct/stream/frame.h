/* frame.h: from an accumulation to the JPEGs of one frame.
 * Threads: a runner's. A set of buffers serves one frame at a time. */
#pragma once

#include "services/direct/stream/exposure.h"
#include "shared/base/file.h"
#include "shared/display/display.h"
#include "shared/gather/gather.h"

enum { BN_FADE_STEPS = 3 };

/* Working memory, and the picture that was last shown. A zeroed one is valid. */
typedef struct {
    bn_picture light;
    bn_bitmap toned, shown, earlier, small;
    bn_camera camera; /* With the pass, of what is shown. */
    Bn__Pass pass;
} bn_frame_buffers;

typedef struct {
    bn_bytes jpeg, small_jpeg;
    bn_bytes linear; /* At the size that was traced. */
} bn_jpegs;

typedef struct {
    /* In. */
    bn_filter_scratch *scratch;
    bn_filter_input input;
    Bn__Display *display;
    Bn__Gather gather; /* Stands in for the display's. Out: with its defaults filled in. */
    bn_camera camera;  /* Of the frame's size. */
    bn_vec2 jitter;    /* Of the input, as in bn_job. */
    bool continues;    /* The buffers' last picture was of the same light. */
    int quality;
    bool with_small, with_linear;
    bool fade; /* Go from the buffers' last picture to this one in steps. */
    float exposure_share;
    bn_exposure exposure; /* In and out. */

    /* Out. The caller frees the bytes. */
    bn_jpegs steps[BN_FADE_STEPS];
    size_t step_count;
    bn_legend legend;
} bn_frame_order;

bool bn_frame_make(bn_frame_order *order, bn_frame_buffers *buffers, bn_pool *pool,
                   const atomic_bool *cancel, bn_error *err);
void bn_frame_buffers_free(bn_frame_buffers *buffers);
void bn_jpegs_free(bn_jpegs *jpegs);
