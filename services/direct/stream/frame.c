#include "services/direct/stream/frame.h"

#include <stdlib.h>

#include "services/direct/stream/temporal.h"
#include "shared/display/encode.h"

/* About 12 KB a frame, so that 20 a second fit a link of a few megabits. */
enum { SMALL_PIXELS = 512 * 288, SMALL_QUALITY = 55 };

static bool encode(const bn_frame_order *order, bn_frame_buffers *buffers, bn_pool *pool,
                   const bn_bitmap *bitmap, bn_jpegs *out, bn_error *err) {
    if (!bn_encode_jpeg(bitmap, order->quality, &out->jpeg, err)) return false;
    if (!order->with_small) return true;
    double scale = fmin(sqrt((double)SMALL_PIXELS / bitmap->width / bitmap->height), 1);
    bn_bitmap_resize(&buffers->small, (uint32_t)ceil(bitmap->width * scale),
                     (uint32_t)ceil(bitmap->height * scale));
    bn_bitmap_resample(pool, bitmap, &buffers->small);
    return bn_encode_jpeg(&buffers->small, SMALL_QUALITY, &out->small_jpeg, err);
}

static void swap(bn_bitmap *a, bn_bitmap *b) {
    bn_bitmap kept = *a;
    *a = *b;
    *b = kept;
}

static void move_halfway(bn_bitmap *bitmap, const bn_bitmap *towards) {
    uint32_t *pixels = (uint32_t *)bitmap->rgbx;
    const uint32_t *others = (const uint32_t *)towards->rgbx;
    for (size_t i = 0, count = (size_t)bitmap->width * bitmap->height; i < count; i++)
        pixels[i] = (pixels[i] & others[i]) + ((pixels[i] ^ others[i]) >> 1 & 0x7f7f7f7f);
}

static bool is_frame_sized(const bn_frame_order *order, const bn_bitmap *bitmap) {
    return bitmap->width == order->camera.width && bitmap->height == order->camera.height;
}

static void enlarge(const bn_frame_order *order, bn_frame_buffers *buffers, bn_pool *pool) {
    bn_bitmap_resize(&buffers->shown, order->camera.width, order->camera.height);
    bn_bitmap_resample_shifted(pool, &buffers->toned, order->jitter, &buffers->shown);
    if (!order->continues || buffers->pass != order->display->pass ||
        !is_frame_sized(order, &buffers->earlier))
        return;
    bn_temporal_input input = {&buffers->toned,   order->input.guides, order->jitter,
                               &buffers->earlier, buffers->camera,     order->camera};
    bn_temporal_blend(pool, &input, &buffers->shown);
}

static void paint(bn_frame_order *order, bn_frame_buffers *buffers, bn_pool *pool) {
    Bn__Pass pass = order->display->pass;
    bn_look look = bn_exposure_adapt(&order->exposure, order->display, pass, &buffers->light,
                                     order->exposure_share);
    bool whole = buffers->light.width == order->camera.width &&
                 buffers->light.height == order->camera.height;
    swap(&buffers->shown, &buffers->earlier);
    order->legend = bn_display_look(pool, &buffers->light, pass, order->display, look,
                                    whole ? &buffers->shown : &buffers->toned);
    if (!whole) enlarge(order, buffers, pool);
    buffers->camera = order->camera;
    buffers->pass = pass;
}

bool bn_frame_make(bn_frame_order *order, bn_frame_buffers *buffers, bn_pool *pool,
                   const atomic_bool *cancel, bn_error *err) {
    order->input.gains = bn_group_gains_of(order->display);
    order->gather = bn_gather_resolve(&order->gather, &order->input);
    if (!bn_gather(order->scratch, pool, &order->input, &order->gather, order->display->pass,
                   cancel, &buffers->light, err))
        return false;
    paint(order, buffers, pool);
    if (order->with_linear && !bn_encode_rgbe(&buffers->light, &order->steps[0].linear, err))
        return false;
    bool fade = order->fade && !order->with_linear && is_frame_sized(order, &buffers->earlier);
    while (fade && order->step_count < BN_FADE_STEPS - 1 && !atomic_load(cancel)) {
        move_halfway(&buffers->earlier, &buffers->shown);
        if (!encode(order, buffers, pool, &buffers->earlier, &order->steps[order->step_count++],
                    err))
            return false;
    }
    return !atomic_load(cancel) &&
           encode(order, buffers, pool, &buffers->shown, &order->steps[order->step_count++], err);
}

void bn_frame_buffers_free(bn_frame_buffers *buffers) {
    bn_picture_free(&buffers->light);
    bn_bitmap_free(&buffers->toned);
    bn_bitmap_free(&buffers->shown);
    bn_bitmap_free(&buffers->earlier);
    bn_bitmap_free(&buffers->small);
}

void bn_jpegs_free(bn_jpegs *jpegs) {
    free(jpegs->jpeg.data);
    free(jpegs->small_jpeg.data);
    free(jpegs->linear.data);
    *jpegs = (bn_jpegs){0};
}
