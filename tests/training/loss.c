#include "tests/training/loss.h"

#include <string.h>

#include "shared/base/memory.h"
#include "shared/gather/smooth/likeness_lanes.h"
#include "shared/gather/smooth/smooth.h"
#include "tests/training/backward.h"

enum { MOST_SIDE = 256, BLOCK = 16, BLOCKS = MOST_SIDE / BLOCK };

static const struct {
    float block_weight; /* Of the error of blocks, beside that of pixels. */
    float error_weight; /* Of foretelling the error, beside lessening it. */
    float least_error;  /* Added to the loss: no more is asked than the target can show. */
    float black;        /* Added to exposed light, since gamma is infinitely steep at 0. */
} TUNING = {.block_weight = 3, .error_weight = 0.03f, .least_error = 4e-6f, .black = 0.001f};

struct bn_learner {
    bn_pool *pool;
    bn_smooth_scratch scratch;
    bn_tile_buffers values[BN_LEVELS], gradients[BN_LEVELS];
    bn_picture picture;
    float expected[MOST_SIDE * MOST_SIDE];
    /* On the screen, for each colour: the error, and its slope by the light. */
    float errors[3][MOST_SIDE * MOST_SIDE], slopes[3][MOST_SIDE * MOST_SIDE];
    float block_errors[3][BLOCKS * BLOCKS];
};

bn_learner *bn_learner_create(void) {
    bn_learner *learner = bn_alloc(1, sizeof *learner);
    learner->pool = bn_pool_create(1);
    return learner;
}

/* As the benchmarks show light, but for a gamma of 2.29, which square roots can give. */
static float shown(float exposed, float *slope) {
    float x = exposed + TUNING.black, half = sqrtf(x / (1 + x));
    float value = half / sqrtf(sqrtf(sqrtf(half)));
    *slope = 0.4375f * value / (x * (1 + x));
    return value;
}

static size_t block_of(size_t x, size_t y) { return y / BLOCK * BLOCKS + x / BLOCK; }

bn_errors bn_errors_of(bn_learner *learner, const bn_example *example, const bn_picture *picture,
                       float exposure) {
    const size_t width = picture->width, values = 3 * width * picture->height;
    bn_errors total = {0};
    double wanted = 1e-30;
    memset(learner->block_errors, 0, sizeof learner->block_errors);
    for (size_t c = 0; c < 3; c++) {
        for (size_t y = 0, pixel = 0; y < picture->height; y++)
            for (size_t x = 0; x < width; x++, pixel++) {
                float *slope = &learner->slopes[c][pixel];
                float want = shown(example->target.rgb[c][pixel] * exposure, slope);
                float error = learner->errors[c][pixel] =
                    shown(picture->rgb[c][pixel] * exposure, slope) - want;
                *slope *= exposure;
                learner->block_errors[c][block_of(x, y)] += error / (BLOCK * BLOCK);
                total.pixels += error * error;
                total.brightness += picture->rgb[c][pixel];
                wanted += example->target.rgb[c][pixel];
            }
        for (size_t i = 0; i < BLOCKS * BLOCKS; i++)
            total.blocks += bn_square(learner->block_errors[c][i] * BLOCK);
    }
    return (bn_errors){total.pixels / (double)values, total.blocks / (double)values,
                       total.brightness / wanted};
}

/* From the picture's errors to level 0's last estimate. */
static void begin_backward(const bn_learner *learner, const bn_backward *work, bn_errors errors) {
    const bn_picture *picture = &learner->picture;
    const bn_tile area = work->tile->area;
    const size_t halo = bn_tile_halo(0), pixels = bn_tile_pixels(area);
    const float scale =
        (float)(2 / (errors.pixels + TUNING.block_weight * errors.blocks + TUNING.least_error) / 3 /
                (double)pixels);
    for (size_t y = area.y, pixel = y * area.width; y < area.y + area.height; y++) {
        bn_row level = bn_tile_row(&work->tile->buffers->level, (int32_t)y);
        bn_row estimate = bn_tile_row(&work->of->estimates[bn_level_stages(0)], (int32_t)y);
        bn_row controls = bn_tile_row(&work->of->controls, (int32_t)y);
        for (size_t x = 0; x < picture->width; x++, pixel++) {
            float by[3], error = 0;
            for (size_t c = 0; c < 3; c++) {
                float blocks = TUNING.block_weight * learner->block_errors[c][block_of(x, y)];
                by[c] = scale * (learner->errors[c][pixel] + blocks) * learner->slopes[c][pixel];
                error += bn_square(learner->errors[c][pixel]) / 3;
            }
            for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) {
                triples rgb =
                    times((triples){by[0], by[1], by[2]}, shown_albedo(level, kind, halo + x));
                float by_luminance = rgb.y / LUMINANCE_OF_GREEN;
                put3(estimate, kind * BN_ESTIMATE_KIND_PLANES, halo + x,
                     (triples){rgb.x - by_luminance * luminance((triples){1, 0, 0}), by_luminance,
                               rgb.z - by_luminance * luminance((triples){0, 0, 1})});
            }
            /* The gradient of a normal distribution's log-likelihood, by the logarithm of its
             * variance. */
            float surprise =
                bn_min((error + TUNING.least_error / 4) / learner->expected[pixel], 30);
            put(controls, BN_CONTROL_ERROR, halo + x,
                TUNING.error_weight * (1 - surprise) / (float)pixels);
        }
    }
}

/* From the doubled pixels that the level below borrowed from, to this level's last estimate. */
static void continue_backward(const bn_backward *below, const bn_backward *work) {
    const bn_tile area = work->tile->area;
    const uint32_t level = work->tile->level;
    for (int32_t y = 0; y < (int32_t)area.height; y++) {
        bn_row from = bn_row_at(bn_tile_row(&below->of->coarser, y), BN_COARSER_ESTIMATE,
                                bn_tile_halo(level - 1));
        bn_row to = bn_row_at(bn_tile_row(&work->of->estimates[bn_level_stages(level)], y), 0,
                              bn_tile_halo(level));
        for (size_t first = 0; first < BN_ESTIMATE_OWN_NOISE; first += BN_ESTIMATE_KIND_PLANES)
            for (size_t x = 0; x < area.width; x++)
                put3(to, first, x, plus(get3(from, first, 2 * x), get3(from, first, 2 * x + 1)));
    }
}

bn_errors bn_learn(bn_learner *learner, const bn_example *example, const bn_film *film,
                   float exposure, const bn_rows *strip, const bn_network *networks,
                   bn_network *gradients) {
    bn_picture_resize(&learner->picture, film->width, film->height);
    bn_filter_input input = {film, example->guides};
    bn_filter_run run = {.film = film,
                         .guides = example->guides,
                         .gains = &input.gains,
                         .settings = bn_gather_resolve(&(Bn__Gather)BN__GATHER__INIT, &input),
                         .out.beauty = &learner->picture,
                         .errors = learner->expected,
                         .pool = learner->pool};
    bn_pyramid pyramid = bn_smooth_build(&run, &learner->scratch);
    pyramid.networks = networks;
    bn_tile_work tiles[BN_LEVELS];
    for (uint32_t level = BN_LEVELS; level-- > 0;) {
        bn_tile whole = {0, 0, bn_level_length(film->width, level),
                         bn_level_length(film->height, level)};
        tiles[level] = (bn_tile_work){&pyramid, level, whole, &learner->values[strip ? 0 : level],
                                      .keeps_all = !strip};
        bn_tile_gather(&tiles[level]);
    }
    bn_errors errors = bn_errors_of(learner, example, &learner->picture, exposure);
    if (strip) {
        tiles[0].area = (bn_tile){0, strip->first, film->width, strip->end - strip->first};
        tiles[0].keeps_all = true;
        bn_tile_gather(&tiles[0]);
    }

    bn_backward steps[BN_LEVELS];
    for (uint32_t level = 0; level < (strip ? 1 : BN_LEVELS); level++) {
        steps[level] = (bn_backward){&tiles[level], &learner->gradients[level],
                                     gradients + (bn_tile_network(&tiles[level]) - networks)};
        bn_backward_clear(&steps[level]);
        if (level == 0)
            begin_backward(learner, &steps[0], errors);
        else
            continue_backward(&steps[level - 1], &steps[level]);
        bn_backward_run(&steps[level]);
    }
    return errors;
}
