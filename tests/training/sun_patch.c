#include "tests/training/sun_patch.h"

/* Stripes across the picture. */
typedef struct {
    bn_vec2 across;
    float period_px, lit_px, phase_px;
} stripes;

typedef struct {
    stripes slats, outlines[2];
    float penumbra_px;
    bn_vec3 direction, color;
} sun_patch;

static float between(bn_rng *rng, float low, float high) {
    return low * powf(high / low, bn_rng_float(rng));
}

static stripes random_stripes(bn_rng *rng, float shortest_px, float longest_px, float least_lit) {
    /* Many edges in a room are level or upright. */
    float angle =
        BN_PI * (bn_rng_below(rng, 4) ? bn_rng_float(rng) : (float)bn_rng_below(rng, 2) / 2);
    float period = between(rng, shortest_px, longest_px);
    return (stripes){{cosf(angle), sinf(angle)},
                     period,
                     period * between(rng, least_lit, 0.9f),
                     period * bn_rng_float(rng)};
}

static float lit_share(stripes s, bn_vec2 at, float penumbra_px) {
    float along = (at.x * s.across.x + at.y * s.across.y + s.phase_px) / s.period_px;
    float from_middle = fabsf(along - floorf(along) - 0.5f) * s.period_px;
    return bn_clamp((s.lit_px / 2 - from_middle) / penumbra_px + 0.5f, 0, 1);
}

static float coverage_of(const sun_patch *sun, bn_vec2 at, float penumbra_px) {
    float outline =
        lit_share(sun->outlines[0], at, penumbra_px) * lit_share(sun->outlines[1], at, penumbra_px);
    return outline > 0 ? outline * lit_share(sun->slats, at, penumbra_px) : 0;
}

static bn_vec3 reflected(const sun_patch *sun, const bn_film *film, size_t pixel) {
    float cosine = fabsf(bn_dot(bn_film_mean(film, BN_NORMAL, pixel), sun->direction));
    return bn_scale(bn_mul(bn_film_mean(film, BN_ALBEDO, pixel), sun->color), cosine);
}

static sun_patch random_patch(const bn_example *example, bn_rng *rng) {
    bn_vec2 slant = bn_rng_vec2(rng);
    return (sun_patch){
        .slats = random_stripes(rng, 5, 100, 0.4f),
        .outlines = {random_stripes(rng, 80, 300, 0.35f), random_stripes(rng, 80, 300, 0.35f)},
        .penumbra_px = bn_rng_below(rng, 3) ? 1 : between(rng, 1, 6),
        .direction = bn_normalize(bn_v3(slant.x - 0.5f, 0.4f, slant.y - 0.5f)),
        .color = bn_scale(bn_v3(1, 0.9f, between(rng, 0.5f, 1)),
                          between(rng, 0.5f, 40) / example->exposure),
    };
}

/* Samples are stratified, so the number that are lit strays by only the fourth root of theirs. */
static float lit_samples(float coverage, float count, bn_rng *rng) {
    float stray =
        sqrtf(coverage * (1 - coverage) * (sqrtf(count) - 1)) * 2 * (bn_rng_float(rng) - 0.5f);
    return bn_clamp(floorf(coverage * count + stray + 0.999f * bn_rng_float(rng)), 0, count);
}

bn_example bn_with_sun_patch(const bn_example *example, size_t index, bn_rng *rng) {
    const bn_film *plain = example->films[index], *finest = example->films[BN_EXAMPLE_FILMS - 1];
    const sun_patch sun = random_patch(example, rng);
    bn_example lit = bn_example_variant(example, index);
    bn_film *film = lit.films[index];

    for (size_t y = 0, pixel = 0; y < plain->height; y++)
        for (size_t x = 0; x < plain->width; x++, pixel++) {
            bn_vec2 at = {(float)x, (float)y};
            float coverage = coverage_of(&sun, at, sun.penumbra_px),
                  count = plain->counts[BN_HALF_DIRECT][pixel];
            if (coverage == 0) continue;
            bn_planes_set(lit.target.rgb, pixel,
                          bn_add_scaled(bn_planes_get(lit.target.rgb, pixel),
                                        reflected(&sun, finest, pixel), coverage));
            /* A draft's rays go through the centres of its pixels. */
            if (bn_example_recipes[index].sparsity > 1)
                coverage = coverage_of(&sun, at, sun.penumbra_px - 0.99f);
            bn_vec3 light = reflected(&sun, plain, pixel);
            float samples = lit_samples(coverage, count, rng), added = bn_luminance(light);
            bn_planes_set(
                film->sums + BN_DIRECT, pixel,
                bn_add_scaled(bn_planes_get(plain->sums + BN_DIRECT, pixel), light, samples));
            film->sums[BN_DIRECT_SQUARED][pixel] +=
                samples * added * (added + 2 * bn_luminance(bn_film_mean(plain, BN_DIRECT, pixel)));
        }
    return lit;
}
