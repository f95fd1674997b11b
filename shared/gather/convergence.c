#include "shared/gather/convergence.h"

#include <stdlib.h>

#include "shared/base/cancel.h"
#include "shared/base/memory.h"

static const struct {
    uint32_t first_check;   /* With fewer samples, rare bright paths may not have shown yet. */
    uint32_t usual_samples; /* What the progress assumes until then. */
    float clean_error;      /* The root mean square over a cell, on a screen where white is 1. */
    float doubling_gain;    /* What twice the samples leave of the gathered squared error. */
} TUNING = {.first_check = 16, .usual_samples = 96, .clean_error = 0.01f, .doubling_gain = 0.65f};

static uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

uint32_t bn_convergence_next_check(const bn_convergence *convergence) {
    return convergence->checked_samples ? 2 * convergence->checked_samples : TUNING.first_check;
}

static float mean_error(const float *errors, size_t width, bn_tile cell) {
    float sum = 0;
    for (size_t y = cell.y; y < cell.y + cell.height; y++)
        for (size_t x = cell.x; x < cell.x + cell.width; x++) sum += errors[y * width + x];
    return sum / (float)bn_tile_pixels(cell);
}

static uint32_t samples_needed(float error, uint32_t samples, uint32_t most_samples) {
    for (; error > bn_square(TUNING.clean_error) && samples < most_samples; samples *= 2)
        error *= TUNING.doubling_gain;
    return least(samples, most_samples);
}

static void judge_strip(bn_convergence *convergence, const bn_film *strip, const float *errors,
                        uint32_t most_samples, bool *clean) {
    const uint32_t samples = convergence->checked_samples, side = BN_CLEAN_CELL_SIDE;
    for (uint32_t y = 0; y < strip->height; y += side)
        for (uint32_t x = 0; x < strip->width; x += side, clean++) {
            bn_tile cell = {x, y, least(side, strip->width - x), least(side, strip->height - y)};
            double pixels = (double)bn_tile_pixels(cell);
            convergence->paths_done +=
                pixels * strip->counts[BN_HALF_INDIRECT][(size_t)y * strip->width + x];
            if (*clean) continue;
            float error = mean_error(errors, strip->width, cell);
            *clean = error <= bn_square(TUNING.clean_error);
            if (*clean) continue;
            convergence->open_pixels += bn_tile_pixels(cell);
            convergence->paths_left +=
                pixels * (samples_needed(error, samples, most_samples) - samples);
        }
}

bool bn_convergence_check(bn_convergence *convergence, bool *clean, bn_pool *pool,
                          const bn_filter_input *input, uint32_t most_samples,
                          const atomic_bool *cancel) {
    const uint32_t width = input->film->width, height = input->film->height;
    const size_t columns = (width + BN_CLEAN_CELL_SIDE - 1) / BN_CLEAN_CELL_SIDE;
    bn_filter_scratch *scratch = bn_filter_scratch_create();
    float *errors = bn_alloc((size_t)width * BN_CLEAN_STRIP_ROWS, sizeof *errors);
    *convergence = (bn_convergence){bn_convergence_next_check(convergence)};
    for (uint32_t top = 0; top < height; top += BN_CLEAN_STRIP_ROWS) {
        uint32_t end = least(top + BN_CLEAN_STRIP_ROWS, height);
        bn_film film = bn_film_rows(input->film, top, end);
        bn_guides guides = bn_guides_rows(input->guides, top, end);
        bn_filter_input strip = *input;
        strip.film = &film;
        strip.guides = &guides;
        if (!bn_gather_errors(scratch, pool, &strip, cancel, errors)) break;
        judge_strip(convergence, &film, errors, most_samples,
                    clean + top / BN_CLEAN_CELL_SIDE * columns);
    }
    free(errors);
    bn_filter_scratch_destroy(scratch);
    return !bn_cancelled(cancel);
}

double bn_convergence_progress(const bn_convergence *convergence, double samples,
                               uint32_t most_samples) {
    if (convergence->checked_samples == 0)
        return samples / least(TUNING.usual_samples, most_samples);
    double since = (samples - convergence->checked_samples) * (double)convergence->open_pixels;
    return fmin(
        (convergence->paths_done + since) / (convergence->paths_done + convergence->paths_left), 1);
}
