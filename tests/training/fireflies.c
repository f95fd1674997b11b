#include "tests/training/fireflies.h"

static const struct {
    float least_share, most_share;   /* Of the light. */
    float least_chance, most_chance; /* That a pixel has one. */
    float direct_chance;             /* That direct light has them too. */
} TUNING = {.least_share = 0.15f,
            .most_share = 0.9f,
            .least_chance = 0.005f,
            .most_chance = 0.3f,
            .direct_chance = 0.4f};

typedef struct {
    float share, chance;
    bn_rng *rng;
} swarm;

/* With a mean of 1. Most are faint. */
static float random_strength(bn_rng *rng) { return bn_square(logf(1 - bn_rng_float(rng))) / 2; }

static void move_light(swarm s, const bn_film *plain, const bn_film *finest, bn_channel channel,
                       bn_channel squared, bn_film *out) {
    const float *counts = plain->counts[channel == BN_DIRECT ? BN_HALF_DIRECT : BN_HALF_INDIRECT];
    for (size_t pixel = 0; pixel < (size_t)plain->width * plain->height; pixel++) {
        float weight = bn_rng_float(s.rng) < s.chance ? random_strength(s.rng) / s.chance : 0;
        bn_vec3 added =
            bn_scale(bn_film_mean(finest, channel, pixel), s.share * weight * counts[pixel]);
        bn_planes_set(
            out->sums + channel, pixel,
            bn_add_scaled(added, bn_planes_get(plain->sums + channel, pixel), 1 - s.share));
        out->sums[squared][pixel] =
            bn_square(1 - s.share) * plain->sums[squared][pixel] + bn_square(bn_luminance(added));
    }
}

bn_example bn_with_fireflies(const bn_example *example, size_t index, bn_rng *rng) {
    const bn_film *plain = example->films[index], *finest = example->films[BN_EXAMPLE_FILMS - 1];
    bn_example varied = bn_example_variant(example, index);
    bn_film *film = varied.films[index];
    bn_vec2 u = bn_rng_vec2(rng);
    swarm s = {bn_lerp(TUNING.least_share, TUNING.most_share, u.x),
               TUNING.least_chance * powf(TUNING.most_chance / TUNING.least_chance, u.y), rng};
    move_light(s, plain, finest, BN_DIFFUSE, BN_DIFFUSE_SQUARED, film);
    move_light(s, plain, finest, BN_GLOSSY, BN_GLOSSY_SQUARED, film);
    if (bn_rng_float(rng) < TUNING.direct_chance)
        move_light(s, plain, finest, BN_DIRECT, BN_DIRECT_SQUARED, film);
    return varied;
}
