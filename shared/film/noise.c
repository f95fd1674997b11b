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

static double relative_variance(const bn_film *film, size_t pixel) {
    double brightness = bn_luminance(bn_film_mean(film, BN_EMISSION, pixel)), variance = 0;
    for (size_t i = 0; i < sizeof NOISY_CHANNELS / sizeof *NOISY_CHANNELS; i++) {
        bn_channel light = NOISY_CHANNELS[i].light, squared = NOISY_CHANNELS[i].squared;
        double count = film->counts[bn_half_of(light)][pixel];
        if (count < FEWEST_SAMPLES) return INFINITY;
        double mean = bn_luminance(bn_film_mean(film, light, pixel));
        double spread = film->sums[squared][pixel] / count - mean * mean;
        if (spread > 0) variance += spread / (count - 1);
        brightness += mean;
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
