/* train OUT.inc STEPS EXAMPLE...: trains the smooth gather's networks by Adam, on one core, and
 * writes their weights. It starts from random ones, or from the mean of the files that TRAIN_FROM
 * names, with colons between them. */
#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "shared/base/memory.h"
#include "shared/base/rng.h"
#include "tests/training/fireflies.h"
#include "tests/training/loss.h"
#include "tests/training/sun_patch.h"

enum {
    WEIGHTS = BN_NETWORKS * sizeof(bn_network) / sizeof(float),
    REPORTS = 20,
    WEIGHTS_A_LINE = 8
};

static const struct {
    uint32_t strips_a_step, strip_rows;   /* Which train only level 0, beside one whole film. */
    float sun_patch_share, firefly_share; /* Of the films. */
    float rate, warm_up_steps;
    float momentum, memory;        /* Adam's two decays. */
    float longest_gradient;        /* Of one film, over the usual length. */
    float least_stops, most_stops; /* Exposures tried, from the benchmarks'. */
} TUNING = {.strips_a_step = 4,
            .strip_rows = 24,
            .sun_patch_share = 0.25f,
            .firefly_share = 0.15f,
            .rate = 0.008f,
            .warm_up_steps = 50,
            .momentum = 0.9f,
            .memory = 0.99f,
            .longest_gradient = 2,
            .least_stops = -0.5f,
            .most_stops = 1.5f};

typedef union {
    bn_network networks[BN_NETWORKS];
    float all[WEIGHTS];
} weights;

static weights current;
static bn_rng rng;

static void randomise(float *values, size_t count, float deviation) {
    for (size_t i = 0; i < count; i++)
        values[i] = (bn_rng_float(&rng) - 0.5f) * sqrtf(12) * deviation;
}

/* The last layer's biases alone make a passable cross-bilateral filter. */
static void initialise(bn_network *network) {
    randomise(network->first[0], BN_FEATURES * BN_HIDDEN, sqrtf(2.0f / BN_FEATURES));
    for (size_t block = 0; block < BN_BLOCKS; block++) {
        randomise(network->blocks[block].blur[0], BN_HIDDEN * BN_BLUR_TAPS, 0.25f);
        for (size_t i = 0; i < BN_HIDDEN * BN_BLUR_TAPS / 2; i++)
            network->blocks[block].blur[i / BN_BLUR_TAPS][i % BN_BLUR_TAPS] = 0.12f;
        randomise(network->blocks[block].mix[0], BN_HIDDEN * BN_HIDDEN, sqrtf(1.0f / BN_HIDDEN));
    }
    randomise(network->last[0], BN_HIDDEN * BN_CONTROL_PLANES, 0.03f);
    float *biases = network->last[BN_HIDDEN];
    for (size_t kind = 0; kind < BN_LIGHT_KINDS; kind++) {
        biases[BN_CONTROL_NORMAL_PRICE + kind] = 2;
        for (bn_stage stage = 0; stage < BN_STAGES; stage++) {
            biases[bn_stage_controls(stage) + BN_STAGE_OPENNESS + kind] = 1;
            biases[bn_stage_controls(stage) + BN_STAGE_GAP_PRICE + kind] = -2;
        }
    }
}

static void add_file(const char *path, float share) {
    FILE *file = fopen(path, "r");
    if (!file) err(1, "%s", path);
    char word[128];
    if (!fgets(word, sizeof word, file)) errx(1, "%s is empty", path);
    for (size_t i = 0; i < WEIGHTS; i++) {
        if (fscanf(file, "%127s", word) != 1) errx(1, "%s has too few weights", path);
        current.all[i] += share * strtof(word, NULL);
    }
    fclose(file);
}

static void load_mean(const char *paths) {
    g_auto(GStrv) each = g_strsplit(paths, ":", 0);
    current = (weights){0};
    for (char **path = each; *path; path++) add_file(*path, 1 / (float)g_strv_length(each));
}

static void save(const char *path) {
    FILE *file = fopen(path, "w");
    if (!file) err(1, "%s", path);
    fprintf(file, "/* The weights of bn_trained_networks, as `make train` wrote them. */");
    for (size_t i = 0; i < WEIGHTS; i++)
        fprintf(file, "%c%.4f,", i % WEIGHTS_A_LINE ? ' ' : '\n', current.all[i]);
    if (fputc('\n', file) == EOF || fclose(file) != 0) err(1, "%s", path);
}

/* Moves the taps of every blur by one of the square's eight symmetries, or back. The rest of the
 * gather has no direction, so this is as good as turning the example, and far cheaper. */
static void turn(weights *w, uint32_t symmetry, bool back) {
    for (bn_network *network = w->networks; network < w->networks + BN_NETWORKS; network++)
        for (size_t i = 0; i < BN_BLOCKS * BN_HIDDEN; i++) {
            float *taps = network->blocks[i / BN_HIDDEN].blur[i % BN_HIDDEN], old[BN_BLUR_TAPS];
            memcpy(old, taps, sizeof old);
            for (size_t tap = 0; tap < BN_BLUR_TAPS; tap++) {
                size_t x = symmetry & 1 ? 2 - tap % 3 : tap % 3,
                       y = symmetry & 2 ? 2 - tap / 3 : tap / 3;
                size_t moved = symmetry & 4 ? 3 * x + y : 3 * y + x;
                taps[back ? tap : moved] = old[back ? moved : tap];
            }
        }
}

/* Adds the gradient for a random film, cut down if it is unusually long. Returns the film's PSNR.
 */
static double add_gradient(bn_learner *learner, const bn_example *example, bool whole,
                           weights *sum) {
    static float usual_lengths[2] = {1, 1};
    float *usual_length = &usual_lengths[whole];
    uint32_t top = bn_rng_below(&rng, example->target.height - TUNING.strip_rows + 1);
    bn_rows strip = {top, top + TUNING.strip_rows};
    weights turned = current, gradient = {0};
    uint32_t symmetry = bn_rng_below(&rng, 8);
    turn(&turned, symmetry, false);
    float stops = bn_lerp(TUNING.least_stops, TUNING.most_stops, bn_rng_float(&rng));
    size_t film = bn_rng_below(&rng, BN_EXAMPLE_FILMS);
    float choice = bn_rng_float(&rng);
    bn_example shown =
        choice < TUNING.sun_patch_share ? bn_with_sun_patch(example, film, &rng) : *example;
    if (choice > 1 - TUNING.firefly_share) shown = bn_with_fireflies(example, film, &rng);
    bn_errors errors =
        bn_learn(learner, &shown, shown.films[film], example->exposure * exp2f(stops),
                 whole ? NULL : &strip, turned.networks, gradient.networks);
    turn(&gradient, symmetry, true);
    float length = 1e-20f;
    for (size_t i = 0; i < WEIGHTS; i++) length += bn_square(gradient.all[i]);
    length = sqrtf(length);
    if (!isfinite(length)) {
        warnx("a gradient is not finite");
        return 0;
    }
    float kept = bn_min(length, TUNING.longest_gradient * *usual_length);
    *usual_length = bn_lerp(*usual_length, kept, 0.02f);
    for (size_t i = 0; i < WEIGHTS; i++) sum->all[i] += gradient.all[i] * kept / length;
    return -10 * log10(errors.pixels + 1e-9);
}

static void descend(const weights *gradient, uint32_t step, float rate) {
    static weights mean, square;
    float mean_bias = 1 - powf(TUNING.momentum, (float)step),
          square_bias = 1 - powf(TUNING.memory, (float)step);
    for (size_t i = 0; i < WEIGHTS; i++) {
        mean.all[i] = bn_lerp(gradient->all[i], mean.all[i], TUNING.momentum);
        square.all[i] = bn_lerp(bn_square(gradient->all[i]), square.all[i], TUNING.memory);
        current.all[i] -=
            rate * mean.all[i] / mean_bias / (sqrtf(square.all[i] / square_bias) + 1e-8f);
    }
}

int main(int count, char **words) {
    if (count < 4) errx(2, "usage: %s OUT.inc STEPS EXAMPLE...", words[0]);
    const uint32_t steps = (uint32_t)strtoul(words[2], NULL, 10),
                   example_count = (uint32_t)count - 3;
    bn_example *examples = bn_alloc(example_count, sizeof *examples);
    for (uint32_t i = 0; i < example_count; i++) examples[i] = bn_example_load(words[3 + i]);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040); /* Tiny gradients become 0, rather than slow denormals. */
#endif
    rng = bn_rng_seed(steps);
    for (size_t i = 0; i < BN_NETWORKS; i++) initialise(&current.networks[i]);
    const char *start = getenv("TRAIN_FROM");
    if (start) load_mean(start);
    save(words[1]);

    bn_learner *learner = bn_learner_create();
    double psnr = 0, films = 0;
    for (uint32_t step = 1; step <= steps; step++) {
        weights gradient = {0};
        films += TUNING.strips_a_step + 1;
        for (uint32_t i = 0; i <= TUNING.strips_a_step; i++)
            psnr += add_gradient(learner, &examples[bn_rng_below(&rng, example_count)], i == 0,
                                 &gradient);
        float left = 1 - (float)step / (float)steps;
        descend(&gradient, step, TUNING.rate * bn_min((float)step / TUNING.warm_up_steps, left));
        if (step % (steps / REPORTS ?: 1) != 0 && step < steps) continue;
        fprintf(stderr, "step %u: %.2f dB\n", step, psnr / films);
        psnr = films = 0;
        save(words[1]);
    }
    return 0;
}
