/* temporal.h: a moving camera's detail, from one frame to the next.
 * Each draft looks through other points of its pixels. The last frame is moved to where its
 * surfaces are now, held to the colours that the draft has around there, and corrected most where
 * the draft's rays fell. So a few small drafts add up to a picture that is sharper than any. */
#pragma once

#include "shared/base/pool.h"
#include "shared/film/guides.h"
#include "shared/film/picture.h"

typedef struct {
    const bn_bitmap *draft;
    const bn_guides *guides; /* The draft's. */
    bn_vec2 jitter;          /* As in bn_job. */
    const bn_bitmap *last;
    bn_camera last_camera, camera; /* Of the frame's size, with no jitter. */
} bn_temporal_input;

/* `frame` is the draft, enlarged to the size of the last frame. */
void bn_temporal_blend(bn_pool *pool, const bn_temporal_input *input, bn_bitmap *frame);
