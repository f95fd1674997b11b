#include "services/direct/stream/temporal.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/film/planes.h"
#include "shared/simd/simd.h"

/* A square block of the frame moves as one. Weights are in 256ths. */
enum { BLOCK = 4, BLOCK_BYTES = 4 * BLOCK, WHOLE = 256, SUBPIXELS = 16 };

static const float SKY_DISTANCE = 1e9f;

static const struct {
    float least_share, most_share; /* Of the draft in a pixel: between its rays, and on one. */
    float reach;                   /* Of a ray, in the draft's pixels. */
} TUNING = {.least_share = 0.12f, .most_share = 0.35f, .reach = 0.8f};

/* What is known around one of the draft's pixels. */
typedef struct {
    bn_vec2 back; /* To where it was in the last frame, in that one's pixels. NAN if nowhere. */
    uint8_t low[4], high[4];
} surroundings;

typedef struct {
    const bn_temporal_input *input;
    bn_bitmap *frame;
    bn_vec2 scale; /* From the frame's pixels to the draft's. */
    surroundings *around;
    uint16_t *nearness_across; /* To a ray, for each byte of a row. */
} blending;

static bn_vec2 way_back(const blending *b, uint32_t x, uint32_t y) {
    const bn_guides *guides = b->input->guides;
    size_t pixel = (size_t)y * guides->camera.width + x;
    bn_vec2 centre = {(float)x + 0.5f, (float)y + 0.5f}, then, now;
    bn_vec3 position = bn_planes_get(guides->position, pixel);
    if (guides->depth[pixel] == 0) {
        bn_ray ray = bn_camera_ray(&guides->camera, centre);
        position = bn_add_scaled(ray.origin, ray.direction,
                                 guides->camera.orthographic ? 1 : SKY_DISTANCE);
    }
    /* Both ends are projected: a draft has not quite the frame's shape, and an error in this way
     * would add up from frame to frame. */
    if (!bn_camera_project(&b->input->last_camera, position, &then) ||
        !bn_camera_project(&b->input->camera, position, &now))
        return (bn_vec2){NAN, NAN};
    return (bn_vec2){then.x - now.x, then.y - now.y};
}

/* An outline moves with what is in front. */
static bn_vec2 way_back_of_nearest(const blending *b, uint32_t x, uint32_t y) {
    const bn_guides *guides = b->input->guides;
    const uint32_t width = guides->camera.width, height = guides->camera.height;
    const uint32_t around[][2] = {{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}};
    const float clearly = 0.95f;
    float nearest = clearly * (guides->depth[(size_t)y * width + x] ?: INFINITY);
    for (size_t i = 0; i < BN_COUNT(around); i++) {
        if (around[i][0] >= width || around[i][1] >= height) continue;
        float depth = guides->depth[(size_t)around[i][1] * width + around[i][0]];
        if (depth > 0 && depth < nearest) nearest = depth, x = around[i][0], y = around[i][1];
    }
    return way_back(b, x, y);
}

static void survey_row(void *context, size_t y, uint32_t thread) {
    const blending *b = context;
    const bn_bitmap *draft = b->input->draft;
    const size_t width = draft->width;
    const uint8_t *row = draft->rgbx + 4 * y * width;
    const uint8_t *above = y > 0 ? row - 4 * width : row;
    const uint8_t *below = y + 1 < draft->height ? row + 4 * width : row;
    uint8_t lows[width][4], highs[width][4]; /* Down each column. */
    for (size_t x = 0; x < width; x++)
        for (size_t c = 0, i = 4 * x; c < 4; c++, i++) {
            lows[x][c] = MIN(row[i], MIN(above[i], below[i]));
            highs[x][c] = MAX(row[i], MAX(above[i], below[i]));
        }
    for (size_t x = 0; x < width; x++) {
        surroundings *s = &b->around[y * width + x];
        size_t left = x > 0 ? x - 1 : x, right = x + 1 < width ? x + 1 : x;
        for (size_t c = 0; c < 4; c++) {
            s->low[c] = MIN(lows[x][c], MIN(lows[left][c], lows[right][c]));
            s->high[c] = MAX(highs[x][c], MAX(highs[left][c], highs[right][c]));
        }
        s->back = way_back_of_nearest(b, (uint32_t)x, (uint32_t)y);
    }
}

/* From 0 to 1, for a pixel of the frame along one axis. */
static float nearness_to_ray(size_t pixel, float scale, float jitter) {
    float place = ((float)pixel + 0.5f) * scale - jitter;
    return bn_max(1 - fabsf(place - floorf(place) - 0.5f) / TUNING.reach, 0);
}

static size_t draft_pixel(size_t block_start, float scale, float jitter, uint32_t length) {
    return (size_t)bn_clamp(((float)block_start + 0.5f * BLOCK) * scale - jitter, 0,
                            (float)length - 1);
}

typedef struct {
    const blending *blending;
    size_t y;
} block_row;

BN_INLINE void blend_block(const blending *b, const surroundings *s, size_t x, size_t y,
                           const uint16_t *shares_down) {
    const size_t stride = 4 * (size_t)b->frame->width;
    bn_vec2 from = {(float)x + s->back.x + 0.5f / SUBPIXELS,
                    (float)y + s->back.y + 0.5f / SUBPIXELS};
    if (!(from.x >= 0 && from.x < (float)b->frame->width - BLOCK && from.y >= 0 &&
          from.y < (float)b->frame->height - BLOCK))
        return;
    uint32_t column = (uint32_t)(from.x * SUBPIXELS), row = (uint32_t)(from.y * SUBPIXELS);
    uint16_t right = column % SUBPIXELS, left = SUBPIXELS - right;
    uint16_t lower = row % SUBPIXELS, upper = SUBPIXELS - lower;
    const uint8_t *last = b->input->last->rgbx + row / SUBPIXELS * stride + column / SUBPIXELS * 4;
    uint16_t across[BLOCK + 1][BLOCK_BYTES], least_share = (uint16_t)(TUNING.least_share * WHOLE);
    for (size_t r = 0; r <= BLOCK; r++, last += stride)
        for (size_t i = 0; i < BLOCK_BYTES; i++)
            across[r][i] = (uint16_t)(last[i] * left + last[i + 4] * right);
    uint8_t low[BLOCK_BYTES], high[BLOCK_BYTES], pixels[BLOCK_BYTES];
    for (size_t i = 0; i < BLOCK; i++)
        memcpy(low + 4 * i, s->low, 4), memcpy(high + 4 * i, s->high, 4);
    for (size_t r = 0; r < BLOCK; r++) {
        uint8_t *out = b->frame->rgbx + (y + r) * stride + 4 * x;
        memcpy(pixels, out, sizeof pixels);
        for (size_t i = 0; i < BLOCK_BYTES; i++) {
            uint8_t old =
                (uint16_t)(across[r][i] * upper + across[r + 1][i] * lower + WHOLE / 2) >> 8;
            old = MIN(MAX(old, low[i]), high[i]);
            uint16_t share =
                least_share + ((uint16_t)(b->nearness_across[4 * x + i] * shares_down[r]) >> 8);
            pixels[i] = (uint16_t)(old * (WHOLE - share) + pixels[i] * share + WHOLE / 2) >> 8;
        }
        memcpy(out, pixels, sizeof pixels);
    }
}

BN_KERNEL(blend_blocks, const block_row *row, row) {
    const blending b = *row->blending; /* A copy, which no store can change. */
    const bn_temporal_input *input = b.input;
    uint16_t shares_down[BLOCK];
    for (size_t r = 0; r < BLOCK; r++)
        shares_down[r] = (uint16_t)(WHOLE * (TUNING.most_share - TUNING.least_share) *
                                    nearness_to_ray(row->y + r, b.scale.y, input->jitter.y));
    const surroundings *around =
        b.around +
        draft_pixel(row->y, b.scale.y, input->jitter.y, input->draft->height) * input->draft->width;
    for (size_t x = 0; x + BLOCK <= b.frame->width; x += BLOCK)
        blend_block(&b, &around[draft_pixel(x, b.scale.x, input->jitter.x, input->draft->width)], x,
                    row->y, shares_down);
}

static void blend_row(void *context, size_t index, uint32_t thread) {
    blend_blocks(&(block_row){context, index * BLOCK});
}

void bn_temporal_blend(bn_pool *pool, const bn_temporal_input *input, bn_bitmap *frame) {
    const bn_bitmap *draft = input->draft;
    blending b = {
        .input = input,
        .frame = frame,
        .scale = {(float)draft->width / (float)frame->width,
                  (float)draft->height / (float)frame->height},
        .around = bn_resize(NULL, (size_t)draft->width * draft->height, sizeof *b.around),
        .nearness_across = bn_resize(NULL, 4 * (size_t)frame->width, sizeof *b.nearness_across),
    };
    for (size_t i = 0; i < 4 * (size_t)frame->width; i++)
        b.nearness_across[i] =
            (uint16_t)(WHOLE * nearness_to_ray(i / 4, b.scale.x, input->jitter.x));
    bn_pool_run(pool, draft->height, survey_row, &b);
    bn_pool_run(pool, frame->height / BLOCK, blend_row, &b);
    free(b.around);
    free(b.nearness_across);
}
