#include "shared/display/unlit.h"

#include "shared/base/color.h"
#include "shared/film/planes.h"

static const float WHOLLY = 0.999f;

typedef struct {
    const bn_picture *light;
    bn_bitmap *out;
} overlay;

/* On an outline a pixel's light is a sum of a colour and of nits, which cannot be told apart. So
 * each is taken from a neighbour that has only the one, if there is any. */
static void find_pure(const bn_picture *light, size_t x, size_t y, size_t *unlit, size_t *lit) {
    for (size_t j = y - (y > 0); j <= y + 1 && j < light->height; j++)
        for (size_t i = x - (x > 0); i <= x + 1 && i < light->width; i++) {
            size_t other = j * light->width + i;
            if (light->unlit[other] >= WHOLLY) *unlit = other;
            if (light->unlit[other] == 0) *lit = other;
        }
}

static void paint_row(void *context, size_t y, uint32_t thread) {
    const bn_picture *light = ((const overlay *)context)->light;
    uint8_t *bytes = ((const overlay *)context)->out->rgbx;
    for (size_t x = 0, pixel = y * light->width; x < light->width; x++, pixel++) {
        float share = bn_min(light->unlit[pixel], 1);
        if (!(share > 0)) continue;
        size_t unlit = pixel, lit = pixel;
        if (share < WHOLLY) find_pure(light, x, y, &unlit, &lit);
        for (size_t c = 0; c < 3; c++) {
            float color = bn_clamp(light->rgb[c][unlit] / light->unlit[unlit], 0, 1);
            bytes[4 * pixel + c] =
                (uint8_t)(bn_lerp(bytes[4 * lit + c], 255 * bn_srgb_encode(color), share) + 0.5f);
        }
    }
}

void bn_paint_unlit(bn_pool *pool, const bn_picture *light, bn_bitmap *out) {
    bn_pool_run(pool, light->height, paint_row, &(overlay){light, out});
}
