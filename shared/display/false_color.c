#include "shared/display/false_color.h"

#include <float.h>
#include <stdbool.h>

#include "shared/base/memory.h"
#include "shared/film/planes.h"

/* sRGB at equal steps of the scale, and of lightness. The viewer's legend has the same stops. */
static const bn_vec3 RAMP[] = {{13, 8, 48},    {62, 28, 134},  {142, 38, 140}, {212, 68, 94},
                               {246, 132, 38}, {250, 202, 60}, {255, 252, 214}};

enum { LEAST_DECADE = -12, DECADES = 30, MOST_DECADES_SHOWN = 4, PROBES = 20000 };
/* The share of the picture that may fall off either end of the scale. */
static const float OUTLIERS = 0.02f;

typedef struct {
    const bn_picture *picture;
    bn_bitmap *out;
    bn_vec3 low, scale; /* Of each plane, or of the first one's logarithm. */
} coloring;

/* Whole decades, so that the scale holds still while samples arrive. */
static bn_legend legend_of(const bn_picture *amounts) {
    size_t pixels = (size_t)amounts->width * amounts->height;
    float in_decade[DECADES] = {0}, total = 0;
    for (size_t pixel = 0; pixel < pixels; pixel += pixels / PROBES | 1) {
        float amount = amounts->rgb[0][pixel];
        if (!(amount > 0)) continue;
        in_decade[(int)bn_clamp(log10f(amount) - LEAST_DECADE, 0, DECADES - 1)]++;
        total++;
    }
    if (total == 0) return (bn_legend){1, 10};
    int low = 0, high = DECADES - 1;
    float below = in_decade[low], above = in_decade[high];
    while (below <= OUTLIERS * total) below += in_decade[++low];
    while (above <= OUTLIERS * total) above += in_decade[--high];
    if (low <= high - MOST_DECADES_SHOWN) low = high + 1 - MOST_DECADES_SHOWN;
    return (bn_legend){(float)pow(10, low + LEAST_DECADE), (float)pow(10, high + 1 + LEAST_DECADE)};
}

bn_vec3 bn_false_color_ramp(float share) {
    const size_t steps = BN_COUNT(RAMP) - 1;
    float along = bn_clamp(share, 0, 0.99999f) * (float)steps;
    size_t stop = (size_t)along;
    return bn_mix(RAMP[stop], RAMP[stop + 1], along - (float)stop);
}

static void paint_amounts(void *context, size_t y, uint32_t thread) {
    const coloring *p = context;
    const size_t width = p->out->width;
    for (size_t pixel = y * width; pixel < (y + 1) * width; pixel++) {
        float share = (log2f(bn_max(p->picture->rgb[0][pixel], FLT_MIN)) - p->low.x) * p->scale.x;
        bn_bitmap_put(p->out, pixel, bn_false_color_ramp(share));
    }
}

bn_legend bn_false_color_amounts(bn_pool *pool, const bn_picture *amounts, bn_bitmap *out) {
    bn_legend legend = legend_of(amounts);
    coloring p = {amounts, out, .low.x = log2f(legend.min),
                  .scale.x = 1 / log2f(legend.max / legend.min)};
    bn_pool_run(pool, out->height, paint_amounts, &p);
    return legend;
}

/* The guides of a pixel that sees no surface are zero. */
static bool is_surface(bn_vec3 guide) { return guide.x != 0 || guide.y != 0 || guide.z != 0; }

static void paint_vectors(void *context, size_t y, uint32_t thread) {
    const coloring *p = context;
    for (size_t pixel = y * p->out->width; pixel < (y + 1) * p->out->width; pixel++) {
        bn_vec3 vector = bn_planes_get(p->picture->rgb, pixel);
        bn_bitmap_put(p->out, pixel,
                      is_surface(vector) ? bn_mul(bn_sub(vector, p->low), p->scale) : bn_splat(0));
    }
}

void bn_false_color_normals(bn_pool *pool, const bn_picture *normals, bn_bitmap *out) {
    coloring p = {normals, out, bn_splat(-1), bn_splat(127.5f)};
    bn_pool_run(pool, out->height, paint_vectors, &p);
}

void bn_false_color_positions(bn_pool *pool, const bn_picture *positions, bn_bitmap *out) {
    bn_vec3 low = bn_splat(FLT_MAX), high = bn_splat(-FLT_MAX);
    for (size_t pixel = 0; pixel < (size_t)out->width * out->height; pixel++) {
        bn_vec3 at = bn_planes_get(positions->rgb, pixel);
        if (!is_surface(at)) continue;
        low = bn_v3(bn_min(low.x, at.x), bn_min(low.y, at.y), bn_min(low.z, at.z));
        high = bn_v3(bn_max(high.x, at.x), bn_max(high.y, at.y), bn_max(high.z, at.z));
    }
    /* Along an axis on which the scene is flat, rounding errors must not fill the range. */
    bn_vec3 size = bn_sub(high, low);
    float least = bn_max(0.01f * bn_max_component(size), FLT_MIN * 255);
    coloring p = {positions, out, low,
                  bn_v3(255 / bn_max(size.x, least), 255 / bn_max(size.y, least),
                        255 / bn_max(size.z, least))};
    bn_pool_run(pool, out->height, paint_vectors, &p);
}
