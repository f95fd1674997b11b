/* image_file.h: making one file of a render, strip by strip, so that its size is no limit.
 * Threads: a runner's. */
#pragma once

#include "proto/control.pb-c.h"
#include "services/direct/accumulate/footprint.h"
#include "services/direct/accumulate/strips.h"
#include "services/direct/stream/exposure.h"

typedef struct {
    Bn__ImageRequest *request;
    Bn__Display *display;
    bn_exposure exposure;
    uint32_t strip_rows; /* A multiple of BN_FEWEST_BAND_ROWS, or the whole height. */
    bn_strips strips;
} bn_image_order;

/* About the most memory that it takes, beside a film that is in memory already. */
uint64_t bn_image_footprint(const Bn__ImageRequest *request, bn_picture_shape shape,
                            uint32_t strip_rows, bool from_bands);
/* `fd` is an empty file. */
bool bn_image_write(bn_image_order *order, int fd, bn_pool *pool, const atomic_bool *cancel,
                    bn_error *err);
