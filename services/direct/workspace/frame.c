#include "services/direct/workspace/frame.h"

#include <stdlib.h>

#include "shared/display/encode.h"

/* About 12 KB a frame, so that 20 a second fit a link of a few megabits. */
enum { SMALL_PIXELS = 512 * 288, SMALL_QUALITY = 55 };

static bool encode(const bn_frame_order *order, bn_easel *easel, bn_pool *pool,
                   const bn_bitmap *bitmap, bn_jpegs *out, bn_error *err) {
    if (!bn_encode_jpeg(bitmap, order->quality, &out->jpeg, err)) return false;
    if (!order->with_small) return true;
    double scale = fmin(sqrt((double)SMALL_PIXELS / bitmap->width / bitmap->height), 1);
    bn_bitmap_resize(&easel->small, (uint32_t)ceil(bitmap->width * scale),
                     (uint32_t)ceil(bitmap->height * scale));
    bn_bitmap_resample(pool, bitmap, &easel->small);
    return bn_encode_jpeg(&easel->small, SMALL_QUALITY, &out->small_jpeg, err);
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

static void paint(bn_frame_order *order, bn_easel *easel, bn_pool *pool) {
    Bn__Pass pass = order->display->pass;
    order->exposure_stops = bn_exposure_adapt(&order->exposure, order->display, pass, &easel->light,
                                              order->exposure_share);
    bool whole = easel->light.width == order->width && easel->light.height == order->height;
    swap(&easel->shown, &easel->earlier);
    order->legend = bn_display(pool, &easel->light, pass, order->display, order->exposure_stops,
                               whole ? &easel->shown : &easel->toned);
    if (whole) return;
    bn_bitmap_resize(&easel->shown, order->width, order->height);
    bn_bitmap_resample(pool, &easel->toned, &easel->shown);
}

bool bn_frame_make(bn_frame_order *order, bn_easel *easel, bn_pool *pool, const atomic_bool *cancel,
                   bn_error *err) {
    if (!easel->scratch) easel->scratch = bn_filter_scratch_create();
    order->gather = bn_gather_resolve(&order->gather, &order->input);
    if (!bn_develop(easel->scratch, pool, &order->input, &order->gather, order->display->pass,
                    cancel, &easel->light, err))
        return false;
    paint(order, easel, pool);
    bool fade = order->fade && easel->earlier.width == order->width &&
                easel->earlier.height == order->height;
    while (fade && order->step_count < BN_FADE_STEPS - 1 && !atomic_load(cancel)) {
        move_halfway(&easel->earlier, &easel->shown);
        if (!encode(order, easel, pool, &easel->earlier, &order->steps[order->step_count++], err))
            return false;
    }
    return !atomic_load(cancel) &&
           encode(order, easel, pool, &easel->shown, &order->steps[order->step_count++], err);
}

void bn_easel_free(bn_easel *easel) {
    bn_filter_scratch_destroy(easel->scratch);
    bn_picture_free(&easel->light);
    bn_bitmap_free(&easel->toned);
    bn_bitmap_free(&easel->shown);
    bn_bitmap_free(&easel->earlier);
    bn_bitmap_free(&easel->small);
}

void bn_jpegs_free(bn_jpegs *jpegs) {
    free(jpegs->jpeg.data);
    free(jpegs->small_jpeg.data);
    *jpegs = (bn_jpegs){0};
}
