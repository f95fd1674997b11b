/* Lengths in the comments are at the size that the gateway gives each finish by default. */
#include "services/importer/finishes/patterns.h"

#include <string.h>

#include "shared/base/memory.h"
#include "shared/base/rng.h"

static float fraction(float x) { return x - floorf(x); }

static float smooth_step(float from, float to, float x) {
    float t = bn_clamp((x - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}

/* From -1 to 1. */
static float random_at(int x, int y, int seed) {
    uint64_t key = (uint64_t)(uint16_t)x << 48 | (uint64_t)(uint16_t)y << 32 | (uint32_t)seed;
    return (float)(bn_mix64(key + 1) >> 40) / (1 << 23) - 1;
}

/* Smooth, from -1 to 1, on a grid of that many cells, whose opposite edges match. */
static float noise(float u, float v, int across, int down, int seed) {
    float x = fraction(u) * (float)across, y = fraction(v) * (float)down;
    int left = (int)x % across, right = (left + 1) % across, top = (int)y % down,
        bottom = (top + 1) % down;
    float s = smooth_step(0, 1, fraction(x)), t = smooth_step(0, 1, fraction(y));
    return bn_lerp(bn_lerp(random_at(left, top, seed), random_at(right, top, seed), s),
                   bn_lerp(random_at(left, bottom, seed), random_at(right, bottom, seed), s), t);
}

/* Noise with ever finer and fainter detail. */
static float clouds(float u, float v, int cells, int octaves, int seed) {
    float sum = 0;
    for (int i = 0; i < octaves; i++)
        sum += noise(u + 0.37f * (float)i, v + 0.61f * (float)i, cells << i, cells << i, seed + i) /
               (float)(2 << i);
    return sum;
}

/* Boards 16 cm wide, each sawn lengthwise at its own distance from the middle of the trunk, so that
 * the cut wanders through the growth rings and shows them as arches. */
static bn_pattern_point oak(float u, float v) {
    enum { BOARDS = 10, RINGS_PER_BOARD = 17 };
    int board = (int)(v * BOARDS);
    float across = fraction(v * BOARDS),
          along = fraction(u + 0.382f * (float)board + 0.1f * random_at(board, 0, 1));
    float sideways = across - 0.5f + 0.55f * random_at(board, 0, 2) + 0.05f * noise(u, v, 4, 20, 3);
    float depth = 0.55f + 0.25f * random_at(board, 0, 4) +
                  0.4f * (along - 0.5f) * random_at(board, 0, 5) +
                  0.03f * noise(along, v, 6, 30, 6);
    float radius = RINGS_PER_BOARD * hypotf(sideways, depth) + 0.12f * noise(u, v, 40, 300, 7);
    float ring = fraction(radius), strength = 0.7f + 0.3f * random_at((int)radius, board, 8);
    float latewood = strength * smooth_step(0.35f, 0.85f, ring) * (1 - smooth_step(0.85f, 1, ring));
    float pores = smooth_step(0.2f, 0.9f, noise(u, v, 70, 700, 9));
    float edge = bn_min((0.5f - fabsf(across - 0.5f)) / BOARDS, 0.5f - fabsf(along - 0.5f));
    float joint = 1 - smooth_step(0.0002f, 0.001f, edge);

    bn_vec3 wood = bn_mix(bn_v3(0.52f, 0.33f, 0.165f), bn_v3(0.33f, 0.185f, 0.08f),
                          0.6f * latewood + 0.3f * pores);
    float tone = 1 + 0.13f * random_at(board, 0, 10) + 0.07f * noise(along, v, 3, 50, 11);
    return (bn_pattern_point){bn_scale(wood, tone * (1 - 0.6f * joint)),
                              0.4f + 0.1f * latewood + 0.1f * pores + 0.3f * joint,
                              -0.0003f * joint - 0.00003f * pores};
}

/* Where a wave that is disturbed by clouds passes through zero. */
static float vein(float wave, float width) { return expf(-fabsf(sinf(BN_PI * wave)) / width); }

/* Polished white marble, with a few broad grey veins and many fine ones. */
static bn_pattern_point stone(float u, float v) {
    float drift = clouds(u, v, 2, 6, 20), ripple = clouds(u, v, 5, 6, 30),
          mist = clouds(u, v, 4, 6, 40);
    float broad = 2 * u + v + 0.9f * drift, fading = smooth_step(-0.7f, 0.3f, mist);
    float veins = fading * (0.4f * vein(broad, 0.05f) + 0.4f * vein(broad, 0.35f)) +
                  0.35f * (1 - fading) * vein(3 * u + 4 * v + 1.6f * ripple, 0.05f) +
                  0.14f * vein(5 * u - 2 * v + 2.5f * drift + 2 * ripple, 0.06f);
    bn_vec3 ground = bn_scale(bn_v3(0.78f, 0.77f, 0.745f), 1 + 0.06f * ripple);
    return (bn_pattern_point){bn_mix(ground, bn_v3(0.24f, 0.245f, 0.255f), bn_min(veins, 1)),
                              0.16f + 0.08f * veins, 0};
}

/* Glazed squares of 15 cm, each a little tilted and wavy, in 3 mm of grout. */
static bn_pattern_point tile(float u, float v) {
    enum { TILES = 6 };
    int column = (int)(u * TILES), row = (int)(v * TILES);
    float x = fraction(u * TILES) - 0.5f, y = fraction(v * TILES) - 0.5f;
    float edge = 0.5f - bn_max(fabsf(x), fabsf(y)), glazed = smooth_step(0.007f, 0.014f, edge);
    bn_vec3 glaze = bn_scale(bn_v3(0.78f, 0.785f, 0.77f), 1 + 0.025f * random_at(column, row, 50));
    bn_vec3 grout = bn_scale(bn_v3(0.36f, 0.35f, 0.33f), 1 + 0.1f * noise(u, v, 400, 400, 51));
    float tilt = x * random_at(column, row, 52) + y * random_at(column, row, 53);
    float face = 0.0011f + 0.0012f * tilt + 0.0003f * noise(u, v, 18, 18, 54);
    return (bn_pattern_point){bn_mix(grout, glaze, glazed), bn_lerp(0.9f, 0.09f, glazed),
                              face * smooth_step(0.005f, 0.035f, edge)};
}

/* Stainless, brushed along u. */
static bn_pattern_point steel(float u, float v) {
    float scratches = 0.6f * noise(u, v, 4, 900, 60) + 0.4f * noise(u, v, 9, 310, 61),
          bands = noise(u, v, 2, 24, 62);
    return (bn_pattern_point){
        bn_scale(bn_v3(0.60f, 0.60f, 0.59f), 1 + 0.06f * scratches + 0.015f * bands),
        0.33f + 0.06f * scratches + 0.015f * bands, 0.00003f * scratches};
}

/* A thread's thickness and shade vary along it. `along` and `across` count threads. */
static bn_pattern_point thread(float along, float across, int threads, int seed) {
    int number = (int)across;
    float slub = noise(along / (float)threads, 0, 9, 1, seed + number),
          shade = random_at(number, 0, seed);
    float roundness = sinf(BN_PI * fraction(across)),
          rise = sinf(BN_PI * (along + (float)(number + seed)));
    float height = roundness * (0.75f + 0.15f * slub) + 0.5f * rise;
    float tone = (1 + 0.1f * slub + 0.07f * shade) * (0.78f + 0.22f * height);
    return (bn_pattern_point){bn_scale(bn_v3(0.58f, 0.53f, 0.45f), tone), 1,
                              0.3f * height / (float)threads};
}

/* Linen in a plain weave, with threads 2 mm apart. */
static bn_pattern_point fabric(float u, float v) {
    enum { THREADS = 128 };
    bn_pattern_point weft = thread(u * THREADS, v * THREADS, THREADS, 1000);
    bn_pattern_point warp = thread(v * THREADS, u * THREADS, THREADS, 2001);
    return weft.height > warp.height ? weft : warp;
}

bn_pattern *bn_pattern_named(const char *name) {
    static const struct {
        const char *name;
        bn_pattern *pattern;
    } PATTERNS[] = {
        {"oak", oak}, {"stone", stone}, {"tile", tile}, {"steel", steel}, {"fabric", fabric}};
    for (size_t i = 0; i < BN_COUNT(PATTERNS); i++)
        if (strcmp(name, PATTERNS[i].name) == 0) return PATTERNS[i].pattern;
    return NULL;
}
