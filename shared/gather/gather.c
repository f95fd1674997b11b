#include "shared/gather/gather.h"

#include <stdlib.h>

#include "shared/base/limits.h"
#include "shared/base/memory.h"
#include "shared/gather/exact.h"
#include "shared/gather/oidn.h"
#include "shared/gather/smooth/smooth.h"
#include "shared/gather/surface_passes.h"

/* A large picture is gathered a band of rows at a time, which bounds the working memory. */
enum { BAND_PIXELS = 2600000, FEWEST_BAND_ROWS = 256 };

struct bn_filter_scratch {
    bn_mix_buffer mix;
    bn_row_buffer exact;
    bn_smooth_scratch smooth;
    bn_denoiser denoiser;
};

typedef struct {
    bn_filter_scratch *scratch;
    bn_pool *pool;
    const bn_filter_input *input;
    Bn__Gather settings;
    const atomic_bool *cancel;
    bn_picture *out;
    float *errors;
} request;

bn_filter_scratch *bn_filter_scratch_create(void) { return bn_alloc(1, sizeof(bn_filter_scratch)); }

void bn_filter_scratch_destroy(bn_filter_scratch *scratch) {
    if (!scratch) return;
    bn_mix_buffer_free(&scratch->mix);
    bn_row_buffer_free(&scratch->exact);
    bn_smooth_scratch_free(&scratch->smooth);
    bn_denoiser_free(&scratch->denoiser);
    free(scratch);
}

/* Those that a band fills. It also reads BN_GATHER_REACH_PX more on either side. */
static uint32_t band_rows(uint32_t width, uint32_t height) {
    uint32_t fitting = BAND_PIXELS / width / BN_GATHER_ALIGN_PX * BN_GATHER_ALIGN_PX;
    if (height <= fitting) return height;
    return fitting > FEWEST_BAND_ROWS + 2 * BN_GATHER_REACH_PX ? fitting - 2 * BN_GATHER_REACH_PX
                                                               : FEWEST_BAND_ROWS;
}

static void gather_band(const request *d, Bn__Gather__Mode mode, Bn__Pass pass, bn_rows rows) {
    const bn_filter_input *input = d->input;
    bool smooth = mode == BN__GATHER__MODE__SMOOTH;
    Bn__Gather settings = d->settings;
    /* The plain means are the exact gather's with no neighbours. */
    if (mode == BN__GATHER__MODE__OFF) settings.radius_px = 0;
    bn_rows read = bn_rows_widened(rows, smooth ? BN_GATHER_REACH_PX : (uint32_t)settings.radius_px,
                                   input->film->height);
    size_t skipped = (size_t)read.first * input->film->width;
    bn_film band = bn_film_rows(input->film, read.first, read.end);
    bn_film mixed = bn_film_mix(&band, &input->gains, d->pool, &d->scratch->mix);
    bn_guides guides = bn_guides_rows(input->guides, read.first, read.end);
    float *const *rgb = d->out->rgb;
    bn_filter_run run = {
        .film = &mixed,
        .guides = &guides,
        .gains = &input->gains,
        .settings = settings,
        .pass = pass,
        .out = &(bn_picture){band.width,
                             band.height,
                             {rgb[0] + skipped, rgb[1] + skipped, rgb[2] + skipped}},
        .errors = d->errors ? d->errors + skipped : NULL,
        .pool = d->pool,
        .cancel = d->cancel,
    };
    bn_rows filled = {rows.first - read.first, rows.end - read.first};
    if (smooth)
        bn_gather_smooth(&run, &d->scratch->smooth, filled);
    else
        bn_gather_exact(&run, &d->scratch->exact, filled);
}

static void gather(const request *d, Bn__Gather__Mode mode, Bn__Pass pass) {
    uint32_t height = d->input->film->height, rows = band_rows(d->input->film->width, height);
    for (uint32_t first = 0; first < height && !bn_cancelled(d->cancel); first += rows)
        gather_band(d, mode, pass, (bn_rows){first, first + rows < height ? first + rows : height});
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

static bool denoise(const request *d, bn_error *err) {
    bn_film mixed = bn_film_mix(d->input->film, &d->input->gains, d->pool, &d->scratch->mix);
    return bn_denoise(&d->scratch->denoiser, d->pool, &mixed, d->cancel, err);
}

static bool gather_light(request *d, Bn__Pass pass, bn_error *err) {
    if (d->settings.mode != BN__GATHER__MODE__OIDN) {
        gather(d, d->settings.mode, pass);
    } else if (pass == BN__PASS__SAMPLES) {
        gather(d, BN__GATHER__MODE__OFF, pass);
    } else if (!denoise(d, err)) {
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

bool bn_gather(bn_filter_scratch *scratch, bn_pool *pool, const bn_filter_input *input,
               const Bn__Gather *gather, Bn__Pass pass, const atomic_bool *cancel, bn_picture *out,
               bn_error *err) {
    bn_picture_resize(out, input->film->width, input->film->height);
    request d = {scratch, pool, input, bn_gather_resolve(gather, input), cancel, out};
    bool sharp_edges = d.settings.mode == BN__GATHER__MODE__SMOOTH;
    if (pass == BN__PASS__BEAUTY || pass == BN__PASS__DIRECT)
        bn_mark_unlit(pool, input, sharp_edges, out);
    else
        bn_picture_set_unlit(out, false);
    if (bn_surface_pass(pool, input, pass, sharp_edges, out)) return true;
    if (pass != BN__PASS__ILLUMINANCE) return gather_light(&d, pass, err);
    if (!gather_light(&d, BN__PASS__BEAUTY, err)) return false;
    bn_pool_run(pool, out->height, light_to_lux, &d);
    return true;
}

bool bn_gather_errors(bn_filter_scratch *scratch, bn_pool *pool, const bn_filter_input *input,
                      const atomic_bool *cancel, float *errors) {
    /* Each vector of the picture is stored before its errors are, so those can take its place. */
    bn_picture unwanted = {input->film->width, input->film->height, {errors, errors, errors}};
    Bn__Gather settings = bn_gather_resolve(&(Bn__Gather)BN__GATHER__INIT, input);
    gather(&(request){scratch, pool, input, settings, cancel, &unwanted, errors},
           BN__GATHER__MODE__SMOOTH, BN__PASS__BEAUTY);
    return !bn_cancelled(cancel);
}

static uint32_t most_rows_read(uint32_t width, uint32_t height) {
    uint32_t rows = band_rows(width, height) + 2 * BN_GATHER_REACH_PX;
    return rows < height ? rows : height;
}

uint64_t bn_gather_memory_bytes(uint32_t width, uint32_t height, uint32_t groups) {
    uint32_t rows = most_rows_read(width, height);
    uint64_t picture = (uint64_t)width * height * sizeof(bn_vec3);
    uint64_t edges =
        (uint64_t)height * (width < BN_MAX_ROW_EDGES ? width : BN_MAX_ROW_EDGES) * sizeof(bn_edge);
    uint64_t mixed = groups > 1 ? (uint64_t)width * rows * BN_GROUP_PLANES * sizeof(float) : 0;
    /* The exact gather needs less than the smooth one. */
    return picture + edges + mixed + bn_smooth_memory_bytes(width, rows);
}
