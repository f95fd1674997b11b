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
    bn_rows rows; /* That are wanted. */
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

static void gather_band(const request *d, Bn__Gather__Mode mode, bn_light_passes out,
                        bn_rows rows) {
    const bn_filter_input *input = d->input;
    bool smooth = mode == BN__GATHER__MODE__SMOOTH;
    Bn__Gather settings = d->settings;
    /* The plain means are the exact gather's with no neighbours. */
    if (mode == BN__GATHER__MODE__OFF) settings.radius_px = 0;
    bn_rows read = bn_rows_widened(rows, smooth ? BN_GATHER_REACH_PX : (uint32_t)settings.radius_px,
                                   input->film->height);
    bn_film band = bn_film_rows(input->film, read.first, read.end);
    bn_film mixed = bn_film_mix(&band, &input->gains, d->pool, &d->scratch->mix);
    bn_guides guides = bn_guides_rows(input->guides, read.first, read.end);
    bn_filter_run run = {
        .film = &mixed,
        .guides = &guides,
        .gains = &input->gains,
        .settings = settings,
        .out = out,
        .out_shift = ((ptrdiff_t)read.first - d->rows.first) * band.width,
        .errors = d->errors,
        .pool = d->pool,
        .cancel = d->cancel,
    };
    bn_rows filled = {rows.first - read.first, rows.end - read.first};
    if (smooth)
        bn_gather_smooth(&run, &d->scratch->smooth, filled);
    else
        bn_gather_exact(&run, &d->scratch->exact, filled);
}

static void gather(const request *d, Bn__Gather__Mode mode, bn_light_passes out) {
    if (!out.beauty && !out.direct && !out.indirect && !out.samples && !d->errors) return;
    uint32_t end = d->rows.end, rows = band_rows(d->input->film->width, d->input->film->height);
    for (uint32_t first = d->rows.first; first < end && !bn_cancelled(d->cancel); first += rows)
        gather_band(d, mode, out, (bn_rows){first, first + rows < end ? first + rows : end});
}

typedef struct {
    const bn_vec3 *light; /* From the first row that is wanted. */
    size_t width;
    bn_light_passes out; /* Its halves are both there or neither, and hold the smooth gather's. */
} denoised;

static float share_of(float part, float rest) { return part + rest > 0 ? part / (part + rest) : 0; }

/* The denoiser sees only the sum of the halves, which is split as the smooth gather splits it. */
static void store_denoised(void *context, size_t y, uint32_t thread) {
    const denoised *d = context;
    for (size_t pixel = y * d->width; pixel < (y + 1) * d->width; pixel++) {
        bn_vec3 light = d->light[pixel];
        if (d->out.beauty) bn_planes_set(d->out.beauty->rgb, pixel, light);
        if (!d->out.direct) continue;
        bn_vec3 direct = bn_planes_get(d->out.direct->rgb, pixel);
        bn_vec3 indirect = bn_planes_get(d->out.indirect->rgb, pixel);
        indirect =
            bn_mul(light, bn_v3(share_of(indirect.x, direct.x), share_of(indirect.y, direct.y),
                                share_of(indirect.z, direct.z)));
        bn_planes_set(d->out.indirect->rgb, pixel, indirect);
        bn_planes_set(d->out.direct->rgb, pixel, bn_sub(light, indirect));
    }
}

static bool denoise(const request *d, bn_light_passes out, bn_error *err) {
    const bn_film *film = d->input->film;
    bn_rows read = bn_rows_widened(d->rows, BN_DENOISER_REACH_PX, film->height);
    bn_film band = bn_film_rows(film, read.first, read.end);
    bn_film mixed = bn_film_mix(&band, &d->input->gains, d->pool, &d->scratch->mix);
    if (!bn_denoise(&d->scratch->denoiser, d->pool, &mixed, d->cancel, err)) return false;
    bn_picture other_half = {0};
    if (!out.direct != !out.indirect) {
        bn_picture_resize(&other_half, film->width, d->rows.end - d->rows.first);
        *(out.direct ? &out.indirect : &out.direct) = &other_half;
    }
    gather(d, BN__GATHER__MODE__SMOOTH,
           (bn_light_passes){.direct = out.direct, .indirect = out.indirect});
    size_t skipped = (size_t)(d->rows.first - read.first) * film->width;
    bn_pool_run(d->pool, d->rows.end - d->rows.first, store_denoised,
                &(denoised){d->scratch->denoiser.color + skipped, film->width, out});
    bn_picture_free(&other_half);
    return true;
}

static bool gather_light(const request *d, bn_light_passes out, bn_error *err) {
    if (d->settings.mode != BN__GATHER__MODE__OIDN) {
        gather(d, d->settings.mode, out);
    } else {
        gather(d, BN__GATHER__MODE__OFF, (bn_light_passes){.samples = out.samples});
        if ((out.beauty || out.direct || out.indirect) && !denoise(d, out, err)) return false;
    }
    return !bn_cancelled(d->cancel) || bn_fail(err, "the gather was cancelled");
}

static void light_to_lux(void *context, size_t y, uint32_t thread) {
    const bn_picture *out = context;
    for (size_t pixel = y * out->width; pixel < (y + 1) * out->width; pixel++)
        bn_planes_set(out->rgb, pixel,
                      bn_splat(BN_PI * bn_luminance(bn_planes_get(out->rgb, pixel))));
}

/* Sizes the pictures, and fills those that need no gather. */
static void begin_outputs(const request *d, const bn_gather_output *outputs, size_t count) {
    bn_film film = bn_film_rows(d->input->film, d->rows.first, d->rows.end);
    bn_guides guides = bn_guides_rows(d->input->guides, d->rows.first, d->rows.end);
    bn_filter_input wanted = *d->input;
    wanted.film = &film;
    wanted.guides = &guides;
    bool sharp_edges = d->settings.mode == BN__GATHER__MODE__SMOOTH;
    for (const bn_gather_output *out = outputs; out < outputs + count; out++) {
        bn_picture_resize(out->picture, film.width, film.height);
        if (out->pass == BN__PASS__BEAUTY || out->pass == BN__PASS__DIRECT)
            bn_mark_unlit(d->pool, &wanted, sharp_edges, out->picture);
        else
            bn_picture_set_unlit(out->picture, false);
        bn_surface_pass(d->pool, &wanted, out->pass, sharp_edges, out->picture);
    }
}

static bn_picture *picture_for(Bn__Pass pass, const bn_gather_output *outputs, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (outputs[i].pass == pass) return outputs[i].picture;
    return NULL;
}

bool bn_gather_rows(bn_filter_scratch *scratch, bn_pool *pool, const bn_filter_input *input,
                    const Bn__Gather *gather, uint32_t first, uint32_t end,
                    const bn_gather_output *outputs, size_t count, const atomic_bool *cancel,
                    bn_error *err) {
    request d = {scratch, pool, input, bn_gather_resolve(gather, input), cancel, {first, end}};
    begin_outputs(&d, outputs, count);
    bn_light_passes light = {picture_for(BN__PASS__BEAUTY, outputs, count),
                             picture_for(BN__PASS__DIRECT, outputs, count),
                             picture_for(BN__PASS__INDIRECT, outputs, count),
                             picture_for(BN__PASS__SAMPLES, outputs, count)};
    bn_picture *lux = picture_for(BN__PASS__ILLUMINANCE, outputs, count);
    if (!gather_light(&d, light, err) || !gather_light(&d, (bn_light_passes){lux}, err))
        return false;
    if (lux) bn_pool_run(pool, lux->height, light_to_lux, lux);
    return true;
}

bool bn_gather(bn_filter_scratch *scratch, bn_pool *pool, const bn_filter_input *input,
               const Bn__Gather *gather, Bn__Pass pass, const atomic_bool *cancel, bn_picture *out,
               bn_error *err) {
    return bn_gather_rows(scratch, pool, input, gather, 0, input->film->height,
                          &(bn_gather_output){pass, out}, 1, cancel, err);
}

bool bn_gather_errors(bn_filter_scratch *scratch, bn_pool *pool, const bn_filter_input *input,
                      const atomic_bool *cancel, float *errors) {
    Bn__Gather settings = bn_gather_resolve(&(Bn__Gather)BN__GATHER__INIT, input);
    gather(&(request){scratch, pool, input, settings, cancel, {0, input->film->height}, errors},
           BN__GATHER__MODE__SMOOTH, (bn_light_passes){0});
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
