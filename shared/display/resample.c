/* A tent filter, along rows and then down columns: bilinear when enlarging, and as wide as a new
 * pixel when shrinking. Weights are in 256ths, so that a byte times a weight fits 16 bits. */
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/base/vec.h"
#include "shared/display/display.h"

enum { WHOLE = 256, BLOCK_PIXELS = 4 };

/* Four pixels, as pairs of bytes. */
typedef uint16_t block __attribute__((vector_size(4 * BLOCK_PIXELS)));

/* For each new pixel along one axis, `taps` weights of the old pixels from its `first`. */
typedef struct {
    uint32_t taps;
    uint32_t *first;
    uint16_t *weights;
} filter;

typedef struct {
    const bn_bitmap *from;
    bn_bitmap *to;
    filter across, down;
    uint32_t *rows; /* The old rows at the new width, each padded to `stride` pixels. */
    size_t stride;
} resampling;

static float tent(float offset, float reach) { return bn_max(1 - fabsf(offset) / reach, 0); }

static filter filter_create(uint32_t from, float shift, uint32_t to) {
    float step = (float)from / (float)to, reach = bn_max(step, 1);
    filter f = {.taps = (uint32_t)bn_min(ceilf(2 * reach), (float)from)};
    f.first = bn_alloc(to, sizeof *f.first);
    f.weights = bn_alloc((size_t)to * f.taps, sizeof *f.weights);
    for (uint32_t i = 0; i < to; i++) {
        float centre = bn_clamp(((float)i + 0.5f) * step - 0.5f - shift, 0, (float)from - 1);
        float first = bn_clamp(floorf(centre - reach) + 1, 0, (float)(from - f.taps));
        f.first[i] = (uint32_t)first;
        float total = 0, so_far = 0;
        for (uint32_t t = 0; t < f.taps; t++) total += tent(first + (float)t - centre, reach);
        /* Rounding the running sum makes the weights add up to exactly WHOLE. */
        for (uint32_t t = 0, given = 0; t < f.taps; t++) {
            so_far += tent(first + (float)t - centre, reach);
            uint32_t due = (uint32_t)(so_far / total * WHOLE + 0.5f);
            f.weights[i * f.taps + t] = (uint16_t)(due - given);
            given = due;
        }
    }
    return f;
}

static void filter_destroy(filter *f) {
    free(f->first);
    free(f->weights);
}

static void resample_across(void *context, size_t y, uint32_t thread) {
    const resampling *r = context;
    const filter f = r->across;
    const uint32_t *row = (const uint32_t *)r->from->rgbx + y * r->from->width;
    uint32_t *out = r->rows + y * r->stride;
    for (size_t x = 0, width = r->to->width; x < width; x++) {
        uint32_t even = 0x00800080, odd = 0x00800080;
        for (size_t t = 0; t < f.taps; t++) {
            uint32_t pixel = row[f.first[x] + t], weight = f.weights[x * f.taps + t];
            even += (pixel & 0x00ff00ff) * weight;
            odd += (pixel >> 8 & 0x00ff00ff) * weight;
        }
        out[x] = (even >> 8 & 0x00ff00ff) | (odd & 0xff00ff00);
    }
}

static inline block mix_rows(const uint32_t *rows, size_t stride, const uint16_t *weights,
                             size_t taps) {
    block even = (block){0} + WHOLE / 2, odd = even;
    for (size_t t = 0; t < taps; t++) {
        block pixels;
        memcpy(&pixels, rows + t * stride, sizeof pixels);
        even += (pixels & 0xff) * weights[t];
        odd += (pixels >> 8) * weights[t];
    }
    return even >> 8 | (odd & 0xff00);
}

static void resample_down(void *context, size_t y, uint32_t thread) {
    const resampling *r = context;
    const size_t width = r->to->width, stride = r->stride, taps = r->down.taps;
    const uint16_t *weights = r->down.weights + y * taps;
    const uint32_t *rows = r->rows + r->down.first[y] * stride;
    uint8_t *out = r->to->rgbx + 4 * y * width;
    size_t x = 0;
    if (taps == 2) /* Enlarging, which a moving camera needs for every frame. */
        for (const uint16_t pair[] = {weights[0], weights[1]}; x + BLOCK_PIXELS <= width;
             x += BLOCK_PIXELS) {
            block pixels = mix_rows(rows + x, stride, pair, 2);
            memcpy(out + 4 * x, &pixels, sizeof pixels);
        }
    for (; x < width; x += BLOCK_PIXELS) {
        block pixels = mix_rows(rows + x, stride, weights, taps);
        memcpy(out + 4 * x, &pixels, width - x < BLOCK_PIXELS ? 4 * (width - x) : sizeof pixels);
    }
}

typedef struct {
    const bn_bitmap *from;
    bn_bitmap *to;
} sharpening;

/* By an eighth of the difference from each of four neighbours. Ramps stay as they are. */
static void sharpen_row(void *context, size_t y, uint32_t thread) {
    const sharpening *s = context;
    const size_t row = 4 * (size_t)s->from->width;
    const uint8_t *from = s->from->rgbx + y * row;
    uint8_t *to = s->to->rgbx + y * row;
    memcpy(to, from, row);
    if (y == 0 || y + 1 == s->from->height) return;
    const uint8_t *above = from - row, *below = from + row;
    for (size_t i = 4; i + 4 < row; i++) {
        int value = (12 * from[i] - from[i - 4] - from[i + 4] - above[i] - below[i] + 4) >> 3;
        to[i] = (uint8_t)(value < 0 ? 0 : value > 255 ? 255 : value);
    }
}

void bn_bitmap_resample_shifted(bn_pool *pool, const bn_bitmap *from, bn_vec2 shift,
                                bn_bitmap *to) {
    /* Enlarging blurs, which this partly undoes beforehand, while the picture is still small. */
    bn_bitmap sharpened = {0};
    if (to->height >= 2 * from->height) {
        bn_bitmap_resize(&sharpened, from->width, from->height);
        bn_pool_run(pool, from->height, sharpen_row, &(sharpening){from, &sharpened});
        from = &sharpened;
    }
    resampling r = {
        .from = from,
        .to = to,
        .across = filter_create(from->width, shift.x, to->width),
        .down = filter_create(from->height, shift.y, to->height),
        .stride = to->width + BLOCK_PIXELS,
    };
    r.rows = bn_alloc(r.stride * from->height, sizeof *r.rows);
    bn_pool_run(pool, from->height, resample_across, &r);
    bn_pool_run(pool, to->height, resample_down, &r);
    free(r.rows);
    bn_bitmap_free(&sharpened);
    filter_destroy(&r.across);
    filter_destroy(&r.down);
}
