#include "shared/gather/gather.h"

#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/gather/exact.h"
#include "shared/gather/oidn.h"

/* The exact gather takes a large picture a band of rows at a time, which bounds its memory. */
enum { BAND_PIXELS = 1 << 20, FEWEST_BAND_ROWS = 256 };

struct bn_filter_scratch {
    bn_row_buffer buffers[BN_FILTER_BUFFERS];
    bn_denoiser denoiser;
};

typedef struct {
    bn_filter_scratch *scratch;
    bn_pool *pool;
    const bn_filter_input *input;
    Bn__Gather settings;
    const atomic_bool *cancel;
    bn_picture *out;
} request;

bn_filter_scratch *bn_filter_scratch_create(void) { return bn_alloc(1, sizeof(bn_filter_scratch)); }

void bn_filter_scratch_destroy(bn_filter_scratch *scratch) {
    if (!scratch) return;
    for (size_t i = 0; i < BN_FILTER_BUFFERS; i++) bn_row_buffer_free(&scratch->buffers[i]);
    bn_denoiser_free(&scratch->denoiser);
    free(scratch);
}

static uint32_t band_rows(uint32_t width) {
    return BAND_PIXELS / width > FEWEST_BAND_ROWS ? BAND_PIXELS / width : FEWEST_BAND_ROWS;
}

static void gather(const request *d, Bn__Gather__Mode mode, Bn__Pass pass) {
    const bn_film *film = d->input->film;
    bn_filter_run run = {
        .film = film,
        .guides = d->input->guides,
        .settings = d->settings,
        .pass = pass,
        .out = d->out,
        .pool = d->pool,
        .cancel = d->cancel,
        .buffers = d->scratch->buffers,
    };
    if (mode == BN__GATHER__MODE__SMOOTH) {
        bn_gather_smooth(&run, (bn_rows){0, film->height});
        return;
    }
    /* The plain means are the exact gather's with no neighbours. */
    if (mode == BN__GATHER__MODE__OFF) run.settings.radius_px = 0;
    for (uint32_t first = 0, rows = band_rows(film->width); first < film->height; first += rows) {
        if (bn_cancelled(d->cancel)) return;
        bn_rows band = {first, first + rows < film->height ? first + rows : film->height};
        bn_gather_exact(&run, band);
    }
}

static void copy_denoised(void *context, size_t y, uint32_t thread) {
    const request *d = context;
    for (size_t pixel = y * d->out->width; pixel < (y + 1) * d->out->width; pixel++)
        bn_planes_set(d->out->rgb, pixel, d->scratch->denoiser.color[pixel]);
}

static float share_of(float part, float whole, float if_black) {
    return whole > 0 ? bn_min(part / whole, 1) : if_black;
}

/* The denoiser sees only the sum of the halves, which is split as the smooth gather splits it. */
static void split_denoised(request *d, Bn__Pass half) {
    bn_picture *out = d->out, whole = {0};
    bn_picture_resize(&whole, out->width, out->height);
    gather(d, BN__GATHER__MODE__SMOOTH, half);
    d->out = &whole;
    gather(d, BN__GATHER__MODE__SMOOTH, BN__PASS__BEAUTY);
    d->out = out;
    float if_black = half == BN__PASS__DIRECT;
    for (size_t pixel = 0; pixel < (size_t)out->width * out->height; pixel++) {
        bn_vec3 part = bn_planes_get(out->rgb, pixel), all = bn_planes_get(whole.rgb, pixel);
        bn_vec3 share = bn_v3(share_of(part.x, all.x, if_black), share_of(part.y, all.y, if_black),
                              share_of(part.z, all.z, if_black));
        bn_planes_set(out->rgb, pixel, bn_mul(share, d->scratch->denoiser.color[pixel]));
    }
    bn_picture_free(&whole);
}

static bool gather_light(request *d, Bn__Pass pass, bn_error *err) {
    if (d->settings.mode != BN__GATHER__MODE__OIDN) {
        gather(d, d->settings.mode, pass);
    } else if (pass == BN__PASS__SAMPLES) {
        gather(d, BN__GATHER__MODE__OFF, pass);
    } else if (!bn_denoise(&d->scratch->denoiser, d->pool, d->input->film, d->cancel, err)) {
        return false;
    } else if (pass == BN__PASS__BEAUTY) {
        bn_pool_run(d->pool, d->out->height, copy_denoised, d);
    } else {
        split_denoised(d, pass);
    }
    return !bn_cancelled(d->cancel) || bn_fail(err, "the gather was cancelled");
}

static void light_to_lux(void *context, size_t y, uint32_t thread) {
    const bn_picture *out = ((const request *)context)->out;
    for (size_t pixel = y * out->width; pixel < (y + 1) * out->width; pixel++)
        bn_planes_set(out->rgb, pixel,
                      bn_splat(BN_PI * bn_luminance(bn_planes_get(out->rgb, pixel))));
}

static void copy_albedo(void *context, size_t y, uint32_t thread) {
    const request *d = context;
    const bn_film *film = d->input->film;
    for (size_t pixel = y * film->width; pixel < (y + 1) * film->width; pixel++)
        bn_planes_set(d->out->rgb, pixel,
                      bn_add(bn_film_mean(film, BN_ALBEDO, pixel),
                             bn_film_mean(film, BN_GLOSSY_ALBEDO, pixel)));
}

static void copy_normals(void *context, size_t y, uint32_t thread) {
    const request *d = context;
    for (size_t pixel = y * d->out->width; pixel < (y + 1) * d->out->width; pixel++)
        bn_planes_set(d->out->rgb, pixel, bn_planes_get(d->input->guides->normal, pixel));
}

static void copy_positions(void *context, size_t y, uint32_t thread) {
    const request *d = context;
    const bn_guides *guides = d->input->guides;
    const Bn__Vec3 *origin = &d->input->origin;
    for (size_t pixel = y * d->out->width; pixel < (y + 1) * d->out->width; pixel++) {
        bn_vec3 local = bn_planes_get(guides->position, pixel);
        bn_vec3 world = bn_v3((float)(origin->x + local.x), (float)(origin->y + local.y),
                              (float)(origin->z + local.z));
        bn_planes_set(d->out->rgb, pixel, guides->depth[pixel] > 0 ? world : bn_splat(0));
    }
}

bool bn_gather(bn_filter_scratch *scratch, bn_pool *pool, const bn_filter_input *input,
               const Bn__Gather *gather, Bn__Pass pass, const atomic_bool *cancel, bn_picture *out,
               bn_error *err) {
    bn_picture_resize(out, input->film->width, input->film->height);
    request d = {scratch, pool, input, bn_gather_resolve(gather, input), cancel, out};
    switch (pass) {
    case BN__PASS__ALBEDO: bn_pool_run(pool, out->height, copy_albedo, &d); return true;
    case BN__PASS__NORMAL: bn_pool_run(pool, out->height, copy_normals, &d); return true;
    case BN__PASS__POSITION: bn_pool_run(pool, out->height, copy_positions, &d); return true;
    case BN__PASS__ILLUMINANCE:
        if (!gather_light(&d, BN__PASS__BEAUTY, err)) return false;
        bn_pool_run(pool, out->height, light_to_lux, &d);
        return true;
    default: return gather_light(&d, pass, err);
    }
}

uint64_t bn_gather_memory_bytes(uint32_t width, uint32_t height) {
    const uint64_t kept_planes = BN_PLANE_COUNT + BN_HALF_COUNT + BN_GUIDE_PLANES;
    const uint64_t output_planes = 8; /* A picture, a bitmap, and a file as large as both. */
    uint64_t rows = band_rows(width) + 2 * BN_MAX_GATHER_RADIUS_PX;
    uint64_t lines =
        BN_EXACT_PLANES * (rows < height ? rows : height) + bn_gather_smooth_lines(height);
    return sizeof(float) *
           ((kept_planes + output_planes) * width * height + lines * (width + BN_ROW_MARGIN));
}
