#include "services/importer/demo/furniture.h"

#include "services/importer/demo/palette.h"
#include "shared/base/color.h"
#include "shared/base/memory.h"
#include "shared/base/rng.h"

static void move_within(bn_shape_builder *builder, const bn_affine *pose, bn_affine part) {
    builder->frame = bn_affine_multiply(pose, &part);
}

static void add_legs(bn_shape_builder *builder, uint32_t material, float x, float z, float height) {
    const bn_vec2 taper[] = {{0.012f, 0}, {0.024f, height}};
    for (int i = 0; i < 4; i++)
        bn_shape_turned(builder, material, bn_v3(i & 1 ? x : -x, 0, i & 2 ? z : -z), taper,
                        BN_COUNT(taper));
}

void bn_add_seat(bn_shape_builder *builder, bn_affine pose, uint32_t fabric, int places) {
    const float place = 0.66f, arm = 0.15f, half = place * (float)places / 2;
    builder->frame = pose;
    add_legs(builder, BN_WALNUT, half + 0.05f, 0.34f, 0.17f);
    bn_shape_box(builder, fabric, bn_v3(-half, 0.16f, -0.40f), bn_v3(half, 0.31f, 0.41f), 0.02f);
    bn_shape_box(builder, fabric, bn_v3(-half, 0.16f, -0.43f), bn_v3(half, 0.76f, -0.30f), 0.04f);
    bn_shape_box(builder, fabric, bn_v3(-half - arm, 0.15f, -0.43f), bn_v3(-half, 0.62f, 0.43f),
                 0.05f);
    bn_shape_box(builder, fabric, bn_v3(half, 0.15f, -0.43f), bn_v3(half + arm, 0.62f, 0.43f),
                 0.05f);
    for (int i = 0; i < places; i++) {
        float left = place * (float)i - half;
        builder->frame = pose;
        bn_shape_box(builder, fabric, bn_v3(left, 0.31f, -0.28f), bn_v3(left + place, 0.46f, 0.45f),
                     0.05f);
        move_within(builder, &pose, bn_pose(bn_v3(left, 0.44f, -0.24f), 0, 11));
        bn_shape_box(builder, fabric, bn_splat(0), bn_v3(place, 0.44f, 0.17f), 0.07f);
    }
}

void bn_add_cushion(bn_shape_builder *builder, bn_affine pose, uint32_t fabric) {
    builder->frame = pose;
    bn_shape_box(builder, fabric, bn_v3(-0.21f, 0, -0.06f), bn_v3(0.21f, 0.4f, 0.06f), 0.058f);
}

static void add_books(bn_shape_builder *builder, const bn_affine *pose, bn_vec3 at, int count) {
    const uint32_t covers[] = {BN_NAVY, BN_CERAMIC, BN_RUST, BN_MUSTARD};
    for (int i = 0; i < count; i++) {
        move_within(builder, pose,
                    bn_pose(bn_add(at, bn_v3(0, 0.032f * (float)i, 0)), 9 * (float)(i * i % 3), 0));
        float half = 0.14f - 0.012f * (float)i;
        bn_shape_box(builder, covers[i % BN_COUNT(covers)], bn_v3(-half, 0, -0.1f),
                     bn_v3(half, 0.031f, 0.1f), 0.003f);
    }
    builder->frame = *pose;
}

void bn_add_coffee_table(bn_shape_builder *builder, bn_affine pose) {
    const float top = 0.40f;
    const bn_vec2 carafe[] = {{0, 0},          {0.06f, 0},      {0.06f, 0},      {0.09f, 0.04f},
                              {0.1f, 0.09f},   {0.085f, 0.15f}, {0.045f, 0.21f}, {0.03f, 0.26f},
                              {0.04f, 0.33f},  {0.034f, 0.33f}, {0.024f, 0.26f}, {0.039f, 0.21f},
                              {0.079f, 0.15f}, {0.094f, 0.09f}, {0.083f, 0.04f}, {0.05f, 0.02f},
                              {0, 0.02f}};
    builder->frame = pose;
    add_legs(builder, BN_IRON, 0.26f, 0.26f, top - 0.03f);
    bn_shape_rod(builder, BN_WALNUT, bn_v3(0, top - 0.031f, 0), 0.5f, 0.03f);
    bn_shape_turned(builder, BN_GLASS, bn_v3(0.2f, top, -0.1f), carafe, BN_COUNT(carafe));
    bn_shape_ball(builder, BN_GLASS, bn_v3(0.04f, top + 0.075f, 0.26f), 0.075f);
    add_books(builder, &pose, bn_v3(-0.22f, top, 0), 3);
}

void bn_add_sideboard(bn_shape_builder *builder, bn_affine pose) {
    const float half = 0.66f, top = 0.74f, door = 2 * (half - 0.02f) / 3;
    const bn_vec2 vase[] = {{0.05f, 0},     {0.085f, 0.06f}, {0.095f, 0.14f}, {0.07f, 0.22f},
                            {0.03f, 0.27f}, {0.028f, 0.33f}, {0.036f, 0.35f}};
    builder->frame = pose;
    add_legs(builder, BN_IRON, half - 0.08f, 0.14f, 0.23f);
    bn_shape_box(builder, BN_WALNUT, bn_v3(-half, 0.22f, -0.2f), bn_v3(half, top, 0.2f), 0.01f);
    for (int i = 0; i < 3; i++) {
        float left = 0.02f - half + door * (float)i;
        bn_shape_box(builder, BN_WALNUT, bn_v3(left + 0.004f, 0.245f, 0.19f),
                     bn_v3(left + door - 0.004f, top - 0.025f, 0.215f), 0.004f);
        bn_shape_ball(builder, BN_BRASS, bn_v3(left + door / 2, top - 0.1f, 0.228f), 0.016f);
    }
    bn_shape_turned(builder, BN_CERAMIC, bn_v3(0.45f, top, 0), vase, BN_COUNT(vase));
    add_books(builder, &pose, bn_v3(-0.38f, top, 0.02f), 4);
    bn_shape_ball(builder, BN_BRASS, bn_v3(-0.38f, top + 0.178f, 0.02f), 0.05f);
}

void bn_add_floor_lamp(bn_shape_builder *builder, bn_affine pose) {
    const bn_vec2 shade[] = {{0.22f, 1.36f}, {0.16f, 1.66f}};
    builder->frame = pose;
    bn_shape_rod(builder, BN_BRASS, bn_splat(0), 0.15f, 0.02f);
    bn_shape_rod(builder, BN_BRASS, bn_splat(0), 0.011f, 1.42f);
    bn_shape_turned(builder, BN_SHADE, bn_splat(0), shade, BN_COUNT(shade));
    move_within(builder, &pose, bn_pose(bn_v3(0, 1.52f, 0), 0, 0));
    Bn__Lamp *bulb = bn_raw_add_lamp(builder->raw, "Floor lamp", &builder->frame);
    *bulb->color = bn_rgb_message(bn_rgb_from_kelvin(2900));
    bulb->intensity = 250;
}

void bn_add_plant(bn_shape_builder *builder, bn_affine pose) {
    enum { LEAVES = 22 };
    const bn_vec2 pot[] = {{0.14f, 0},    {0.19f, 0.15f}, {0.2f, 0.4f},  {0.2f, 0.4f},
                           {0.18f, 0.4f}, {0.18f, 0.4f},  {0.18f, 0.34f}};
    builder->frame = pose;
    bn_shape_turned(builder, BN_CERAMIC, bn_splat(0), pot, BN_COUNT(pot));
    bn_shape_rod(builder, BN_IRON, bn_v3(0, 0.33f, 0), 0.182f, 0.02f);
    bn_rng rng = bn_rng_seed(3);
    for (int i = 0; i < LEAVES; i++) {
        float age = (float)i / LEAVES;
        move_within(builder, &pose, bn_pose(bn_v3(0, 0.33f, 0), 137.5f * (float)i, 18 - 26 * age));
        bn_shape_leaf(builder, BN_LEAF, 1.45f - 0.85f * age + 0.15f * bn_rng_float(&rng), 0.26f);
    }
}

void bn_add_mirror(bn_shape_builder *builder, bn_affine pose) {
    move_within(builder, &pose, bn_pose(bn_splat(0), 0, -90));
    bn_shape_rod(builder, BN_BRASS, bn_splat(0), 0.5f, 0.025f);
    bn_shape_rod(builder, BN_MIRROR, bn_splat(0), 0.48f, 0.027f);
}

void bn_add_painting(bn_shape_builder *builder, bn_affine pose) {
    builder->frame = pose;
    bn_shape_box(builder, BN_TRIM, bn_v3(-0.68f, -0.47f, 0), bn_v3(0.68f, 0.47f, 0.03f), 0.004f);
    bn_shape_sheet(builder, BN_PAINTING, bn_v3(-0.63f, -0.42f, 0.031f), bn_v3(1.26f, 0, 0),
                   bn_v3(0, 0.84f, 0));
}
