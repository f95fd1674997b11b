/* score EXAMPLE...: the smooth gather beside Open Image Denoise, for each number of samples: the
 * PSNR of pixels and of blocks, the mean brightness, and the PSNR that the network expected. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/gather/gather.h"
#include "tests/training/loss.h"

static bn_learner *learner;
static bn_filter_scratch *scratch;
static bn_pool *pool;

static double decibels(double error) { return -10 * log10(error + 1e-12); }

static void score(const bn_example *example, const bn_film *film, Bn__Gather__Mode mode,
                  double share, bn_errors *sum) {
    static bn_picture picture;
    Bn__Gather settings = BN__GATHER__INIT;
    BN_SET(&settings, mode, mode);
    bn_error problem;
    if (!bn_gather(scratch, pool, &(bn_filter_input){film, example->guides}, &settings,
                   BN__PASS__BEAUTY, NULL, &picture, &problem))
        errx(1, "%s", problem.text);
    bn_errors errors = bn_errors_of(learner, example, &picture, example->exposure);
    sum->pixels += decibels(errors.pixels) * share;
    sum->blocks += decibels(errors.blocks) * share;
    sum->brightness += errors.brightness * share;
}

static double expected_error(const bn_example *example, const bn_film *film) {
    size_t pixels = (size_t)film->width * film->height;
    float *errors = bn_alloc(pixels, sizeof *errors);
    bn_gather_errors(scratch, pool, &(bn_filter_input){film, example->guides}, NULL, errors);
    double sum = 0;
    for (size_t pixel = 0; pixel < pixels; pixel++) sum += errors[pixel];
    free(errors);
    return sum / (double)pixels;
}

int main(int count, char **words) {
    learner = bn_learner_create();
    scratch = bn_filter_scratch_create();
    pool = bn_pool_create(1);
    bn_errors ours[BN_EXAMPLE_FILMS] = {0}, theirs[BN_EXAMPLE_FILMS] = {0};
    double expected[BN_EXAMPLE_FILMS] = {0}, share = 1.0 / (count - 1);
    for (int word = 1; word < count; word++) {
        bn_example example = bn_example_load(words[word]);
        for (size_t i = 0; i < BN_EXAMPLE_FILMS; i++) {
            score(&example, example.films[i], BN__GATHER__MODE__SMOOTH, share, &ours[i]);
            score(&example, example.films[i], BN__GATHER__MODE__OIDN, share, &theirs[i]);
            expected[i] += decibels(expected_error(&example, example.films[i])) * share;
        }
        bn_example_free(&example);
    }
    printf("samples  pixels  denoiser    blocks  denoiser  brightness  denoiser  expected\n");
    for (size_t i = 0; i < BN_EXAMPLE_FILMS; i++)
        printf("%-7s %7.2f %9.2f %9.2f %9.2f %11.3f %9.3f %9.2f\n", bn_example_recipes[i].name,
               ours[i].pixels, theirs[i].pixels, ours[i].blocks, theirs[i].blocks,
               ours[i].brightness, theirs[i].brightness, expected[i]);
    return 0;
}
