#include "shared/render/material/albedo.h"

#include <pthread.h>

#include "shared/render/material/microfacet.h"

enum { SIDE = 24, GGX_SAMPLES = 233, SHEEN_SAMPLES = 89 };

/* Rows by roughness, and columns by the root of the cosine, since they change most at grazing.
 * An entry is GGX's head_on and grazing, then sheen's. */
static bn_vec3 table[SIDE][SIDE];

/* A Fibonacci lattice. */
static bn_vec2 lattice_point(int index, int count) {
    float turns = (float)index * 0.618034f;
    return (bn_vec2){((float)index + 0.5f) / (float)count, turns - (float)(int)turns};
}

static bn_vec3 integrate(float cosine, float roughness) {
    bn_vec3 out = bn_v3(bn_sine_from_cosine(cosine), 0, cosine), sum = {0};
    float alpha = roughness * roughness;
    for (int i = 0; i < GGX_SAMPLES; i++) {
        bn_vec3 facet = bn_ggx_sample(out, alpha, lattice_point(i, GGX_SAMPLES));
        float escape = bn_ggx_escape(out, bn_reflect(out, facet), alpha) / GGX_SAMPLES;
        float grazing = bn_grazing_weight(bn_dot(out, facet));
        sum.x += escape * (1 - grazing);
        sum.y += escape * grazing;
    }
    for (int i = 0; i < SHEEN_SAMPLES; i++) {
        bn_vec2 u = lattice_point(i, SHEEN_SAMPLES);
        sum.z +=
            bn_sheen_lobe(out, bn_direction_at(u.x, u.y), roughness) * 2 * BN_PI / SHEEN_SAMPLES;
    }
    return sum;
}

static void fill_table(void) {
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            table[row][column] = integrate(bn_max(bn_square((float)column / (SIDE - 1)), 1e-4f),
                                           (float)row / (SIDE - 1));
}

void bn_albedo_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
}

static inline bn_vec3 interpolate(float cosine, float roughness) {
    float x = bn_clamp(sqrtf(cosine), 0, 0.99999f) * (SIDE - 1);
    float y = bn_clamp(roughness, 0, 0.99999f) * (SIDE - 1);
    int column = (int)x, row = (int)y;
    const bn_vec3 *smoother = &table[row][column], *rougher = &table[row + 1][column];
    return bn_mix(bn_mix(smoother[0], smoother[1], x - (float)column),
                  bn_mix(rougher[0], rougher[1], x - (float)column), y - (float)row);
}

bn_ggx_albedo bn_albedo_of_ggx(float cosine, float roughness) {
    if (roughness < BN_SHARP_ROUGHNESS)
        return (bn_ggx_albedo){1 - bn_grazing_weight(cosine), bn_grazing_weight(cosine)};
    bn_vec3 entry = interpolate(cosine, roughness);
    return (bn_ggx_albedo){entry.x, entry.y};
}

float bn_albedo_of_sheen(float cosine, float roughness) { return interpolate(cosine, roughness).z; }
