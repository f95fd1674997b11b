#include "services/importer/demo/palette.h"

#include "shared/base/color.h"
#include "shared/base/rng.h"

enum { SIDE = 1024 };

/* Linear colour at a point from (0, 0), the top left, to (1, 1). */
typedef bn_vec3 pattern(float u, float v);

static float random_at(int x, int y) {
    bn_rng rng = bn_rng_seed((uint64_t)(uint32_t)x << 32 | (uint32_t)y);
    return bn_rng_float(&rng);
}

static float smooth_noise(float x, float y) {
    int left = (int)x, top = (int)y;
    float u = x - (float)left, v = y - (float)top;
    u = u * u * (3 - 2 * u);
    return bn_lerp(bn_lerp(random_at(left, top), random_at(left + 1, top), u),
                   bn_lerp(random_at(left, top + 1), random_at(left + 1, top + 1), u), v);
}

static bn_vec3 floorboards(float u, float v) {
    const float boards_across = 32, boards_along = 4;
    int column = (int)(u * boards_across);
    float along = v * boards_along + random_at(column, 0), tone = random_at(column, 1 + (int)along);
    float grain =
        smooth_noise(u * 500 + 6 * smooth_noise(u * 40, v * 14 + 90 * tone), v * 9 + 50 * tone);
    bool joint = fmodf(u * boards_across, 1) < 0.03f || fmodf(along, 1) < 0.004f;
    bn_vec3 oak = bn_mix(bn_v3(0.36f, 0.20f, 0.09f), bn_v3(0.55f, 0.36f, 0.19f), tone);
    return bn_scale(oak, joint ? 0.4f : 0.8f + 0.35f * grain);
}

static bn_vec3 rug(float u, float v) {
    float edge = bn_min(0.5f - fabsf(u - 0.5f), 0.7f * (0.5f - fabsf(v - 0.5f)));
    float diamond = fabsf(fmodf(u * 7, 1) - 0.5f) + fabsf(fmodf(v * 5, 1) - 0.5f);
    bool line = edge < 0.05f ? edge > 0.025f && edge < 0.04f : fabsf(diamond - 0.5f) < 0.025f;
    bn_vec3 wool = line ? bn_v3(0.10f, 0.11f, 0.13f) : bn_v3(0.52f, 0.47f, 0.39f);
    return bn_scale(wool, 0.85f + 0.3f * smooth_noise(u * 300, v * 220));
}

/* Hills at sunset, from the nearest back. */
static bn_vec3 painting(float u, float v) {
    const bn_vec3 hills[] = {{0.02f, 0.05f, 0.09f}, {0.06f, 0.19f, 0.21f}, {0.55f, 0.17f, 0.07f}};
    for (int i = 0; i < 3; i++)
        if (v > 0.82f - 0.14f * (float)i + 0.07f * sinf(u * (5 + (float)i) + 2.2f * (float)i))
            return hills[i];
    bool sun = bn_square(1.5f * (u - 0.66f)) + bn_square(v - 0.33f) < bn_square(0.15f);
    return sun ? bn_v3(0.85f, 0.48f, 0.05f) : bn_v3(0.80f, 0.70f, 0.55f);
}

static const struct {
    const char *name;
    bn_vec3 color;
    float roughness, metallic, transmission, nits;
    pattern *texture;
} PALETTE[BN_PALETTE_SIZE] = {
    [BN_PLASTER] = {"Plaster", {0.80f, 0.79f, 0.76f}, 1},
    [BN_TEAL_WALL] = {"Teal wall", {0.10f, 0.30f, 0.32f}, 1},
    [BN_CLAY_WALL] = {"Clay wall", {0.66f, 0.30f, 0.18f}, 1},
    [BN_TRIM] = {"White trim", {0.82f, 0.82f, 0.80f}, 0.45f},
    [BN_FLOORBOARDS] = {"Oak floor", {1, 1, 1}, 0.38f, .texture = floorboards},
    [BN_RUG] = {"Rug", {1, 1, 1}, 1, .texture = rug},
    [BN_PAINTING] = {"Painting", {1, 1, 1}, 1, .texture = painting},
    [BN_LINEN] = {"Linen", {0.60f, 0.57f, 0.52f}, 1},
    [BN_MUSTARD] = {"Mustard wool", {0.62f, 0.36f, 0.04f}, 1},
    [BN_RUST] = {"Rust wool", {0.46f, 0.10f, 0.04f}, 1},
    [BN_NAVY] = {"Navy wool", {0.03f, 0.07f, 0.17f}, 1},
    [BN_WALNUT] = {"Walnut", {0.20f, 0.09f, 0.04f}, 0.4f},
    [BN_BRASS] = {"Brass", {0.90f, 0.68f, 0.32f}, 0.3f, 1},
    [BN_IRON] = {"Black iron", {0.02f, 0.02f, 0.02f}, 0.5f},
    [BN_MIRROR] = {"Mirror", {0.92f, 0.93f, 0.93f}, 0, 1},
    [BN_GLASS] = {"Glass", {0.90f, 0.98f, 0.96f}, 0, .transmission = 1},
    [BN_PANE] = {"Window pane", {1, 1, 1}, 0, .transmission = 1},
    [BN_CERAMIC] = {"Ceramic", {0.80f, 0.78f, 0.72f}, 0.25f},
    [BN_LEAF] = {"Leaf", {0.05f, 0.20f, 0.04f}, 0.45f},
    [BN_SHADE] = {"Lampshade", {0.70f, 0.62f, 0.50f}, 1, .nits = 900},
};

static Bn__TextureUse *paint(bn_raw_scene *raw, const char *name, pattern *color_at) {
    uint8_t(*texels)[4] = bn_raw_alloc(raw, (size_t)SIDE * SIDE, sizeof *texels);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            bn_vec3 color = color_at((float)x / SIDE, (float)y / SIDE);
            const float channels[3] = {color.x, color.y, color.z};
            for (int c = 0; c < 3; c++)
                texels[y * SIDE + x][c] = (uint8_t)(255 * bn_srgb_encode(channels[c]));
        }
    int32_t image = bn_raw_add_image(
        raw, (bn_image_source){name, *texels, sizeof *texels * SIDE * SIDE, SIDE, SIDE});
    return bn_raw_use_texture(raw, (bn_recipe){BN_RECIPE_COLOR, {image, BN_NO_IMAGE}});
}

void bn_palette_add(bn_raw_scene *raw) {
    for (size_t i = 0; i < BN_PALETTE_SIZE; i++) {
        uint32_t index = bn_raw_add_material(raw, PALETTE[i].name);
        Bn__Material *m = raw->materials.items[index];
        *m->color = bn_rgb_message(PALETTE[i].color);
        m->roughness = PALETTE[i].roughness;
        m->specular = m->roughness < 1;
        m->metallic = PALETTE[i].metallic;
        m->transmission = PALETTE[i].transmission;
        m->solid = i == BN_GLASS;
        m->double_sided = !m->solid;
        if (PALETTE[i].texture) m->color_texture = paint(raw, m->name, PALETTE[i].texture);
        if (PALETTE[i].nits > 0)
            m->emission = bn_raw_rgb(raw, bn_scale(bn_rgb_from_kelvin(3200), PALETTE[i].nits));
    }
}
