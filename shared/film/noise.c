#include "shared/film/noise.h"

/* Fewer samples than this too often agree by chance. */
static const float FEWEST_SAMPLES = 4;

static const struct {
    bn_channel light, squared;
} NOISY_CHANNELS[] = {
    {BN_DIRECT, BN_DIRECT_SQUARED},
    {BN_DIFFUSE, BN_DIFFUSE_SQUARED},
    {BN_GLOSSY, BN_GLOSSY_SQUARED},
};

/* Of all light groups at a gain of 1, so that the mixer changes no sample count. */
static double relative_variance(const bn_film *film, size_t pixel) {
    if (bn_min(film->counts[BN_HALF_DIRECT][pixel], film->counts[BN_HALF_INDIRECT][pixel]) <
        FEWEST_SAMPLES)
        return INFINITY;
    double brightness = 0, variance = 0;
    for (uint32_t group = 0; group < film->groups; group++) {
        float *const *sums = film->group_sums[group];
        brightness += bn_luminance(bn_planes_get(sums + BN_EMISSION, pixel)) /
                      film->counts[BN_HALF_DIRECT][pixel];
        for (size_t i = 0; i < sizeof NOISY_CHANNELS / sizeof *NOISY_CHANNELS; i++) {
            bn_channel light = NOISY_CHANNELS[i].light, squared = NOISY_CHANNELS[i].squared;
            double count = film->counts[bn_half_of(light)][pixel];
            double mean = bn_luminance(bn_planes_get(sums + light, pixel)) / count;
            double spread = sums[squared][pixel] / count - mean * mean;
            if (spread > 0) variance += spread / (count - 1);
            brightness += mean;
        }
    }
    return brightness > 0 ? variance / (brightness * brightness) : 0;
}

float bn_noise_of(const bn_film *film, bn_tile tile) {
    double total = 0;
    for (size_t y = tile.y; y < tile.y + tile.height && isfinite(total); y++)
        for (size_t x = tile.x; x < tile.x + tile.width; x++)
            total += relative_variance(film, y * film->width + x);
    return total > 0 ? (float)sqrt(total / (double)bn_tile_pixels(tile)) : 0;
}
