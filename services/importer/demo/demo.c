/* The room, and where everything stands in it. */
#include "services/importer/demo/demo.h"

#include "services/importer/demo/furniture.h"
#include "services/importer/demo/palette.h"

/* The inner faces of the walls, and the window in the left one. */
static const float LEFT = -2.8f, RIGHT = 2.8f, BACK = -2.4f, FRONT = 3.2f, CEILING = 2.8f;
static const float WINDOW_BACK = -1.6f, WINDOW_FRONT = 2.0f, SILL = 0.35f, LINTEL = 2.5f;
static const float WALL = 0.15f, CRISP = 0.003f;

static bn_shape_builder *object(bn_shape_builder *builder, const char *name) {
    bn_raw_add_object(builder->raw, name, NULL);
    return builder;
}

static void add_block(bn_shape_builder *builder, uint32_t material, bn_vec3 low, bn_vec3 high) {
    bn_shape_box(builder, material, low, high, CRISP);
}

/* Walls overlap at their corners, which keeps the sun out of their rounded edges. */
static void add_shell(bn_shape_builder *builder) {
    bn_vec3 low = bn_v3(LEFT - WALL, -WALL, BACK - WALL);
    bn_vec3 high = bn_v3(RIGHT + WALL, CEILING + WALL, FRONT + WALL);
    bn_shape_sheet(object(builder, "Floor"), BN_FLOORBOARDS, bn_v3(low.x, 0, high.z),
                   bn_v3(high.x - low.x, 0, 0), bn_v3(0, 0, low.z - high.z));
    bn_shape_sheet(object(builder, "Ceiling"), BN_PLASTER, bn_v3(low.x, CEILING, low.z),
                   bn_v3(high.x - low.x, 0, 0), bn_v3(0, 0, high.z - low.z));
    add_block(object(builder, "Back wall"), BN_TEAL_WALL, low, bn_v3(high.x, high.y, BACK));
    add_block(object(builder, "Front wall"), BN_PLASTER, bn_v3(low.x, low.y, FRONT), high);
    add_block(object(builder, "Right wall"), BN_CLAY_WALL, bn_v3(RIGHT, low.y, low.z), high);
    add_block(object(builder, "Window wall"), BN_PLASTER, low, bn_v3(LEFT, high.y, WINDOW_BACK));
    add_block(builder, BN_PLASTER, bn_v3(low.x, low.y, WINDOW_FRONT), bn_v3(LEFT, high.y, high.z));
    add_block(builder, BN_PLASTER, low, bn_v3(LEFT - CRISP, SILL, high.z));
    add_block(builder, BN_PLASTER, bn_v3(low.x, LINTEL, low.z),
              bn_v3(LEFT - CRISP, high.y, high.z));

    const float skirting = 0.1f, proud = 0.015f;
    add_block(object(builder, "Skirting"), BN_TRIM, low, bn_v3(high.x, skirting, BACK + proud));
    add_block(builder, BN_TRIM, low, bn_v3(LEFT + proud, skirting, high.z));
    add_block(builder, BN_TRIM, bn_v3(RIGHT - proud, low.y, low.z),
              bn_v3(high.x, skirting, high.z));
    add_block(builder, BN_TRIM, bn_v3(low.x, low.y, FRONT - proud),
              bn_v3(high.x, skirting, high.z));
}

static void add_window(bn_shape_builder *builder) {
    enum { PANES_ACROSS = 4, PANES_UP = 3 };
    const float bar = 0.02f, x = LEFT - WALL / 2;
    for (int i = 0; i <= PANES_ACROSS; i++) {
        float z = bn_lerp(WINDOW_BACK, WINDOW_FRONT, (float)i / PANES_ACROSS);
        add_block(builder, BN_IRON, bn_v3(x - 0.03f, SILL, z - bar),
                  bn_v3(x + 0.03f, LINTEL, z + bar));
    }
    for (int i = 0; i <= PANES_UP; i++) {
        float y = bn_lerp(SILL, LINTEL, (float)i / PANES_UP);
        add_block(builder, BN_IRON, bn_v3(x - bar, y - bar, WINDOW_BACK),
                  bn_v3(x + bar, y + bar, WINDOW_FRONT));
    }
    bn_shape_sheet(builder, BN_PANE, bn_v3(x, SILL, WINDOW_BACK),
                   bn_v3(0, 0, WINDOW_FRONT - WINDOW_BACK), bn_v3(0, LINTEL - SILL, 0));
    for (int i = 0; i < 2; i++) {
        builder->frame =
            bn_pose(bn_v3(LEFT + 0.09f, 0.02f, i ? WINDOW_FRONT : WINDOW_BACK - 0.6f), 0, 0);
        bn_shape_curtain(object(builder, "Curtain"), BN_LINEN, 0.6f, CEILING - 0.02f);
    }
}

static void furnish(bn_shape_builder *builder) {
    builder->frame = BN_AFFINE_IDENTITY;
    bn_shape_sheet(object(builder, "Rug"), BN_RUG, bn_v3(-1.9f, 0.008f, 0.7f), bn_v3(3.1f, 0, 0),
                   bn_v3(0, 0, -2.3f));
    bn_add_seat(object(builder, "Sofa"), bn_pose(bn_v3(-0.55f, 0, BACK + 0.5f), 0, 0), BN_LINEN, 3);
    bn_add_cushion(object(builder, "Rust cushion"),
                   bn_pose(bn_v3(-1.27f, 0.46f, BACK + 0.6f), 22, 20), BN_RUST);
    bn_add_cushion(object(builder, "Navy cushion"),
                   bn_pose(bn_v3(0.18f, 0.46f, BACK + 0.6f), -20, 20), BN_NAVY);
    bn_add_seat(object(builder, "Armchair"), bn_pose(bn_v3(1.75f, 0, -0.35f), -62, 0), BN_MUSTARD,
                1);
    bn_add_coffee_table(object(builder, "Coffee table"), bn_pose(bn_v3(-0.35f, 0, -0.35f), 0, 0));
    bn_add_painting(object(builder, "Painting"), bn_pose(bn_v3(-0.55f, 1.7f, BACK), 0, 0));
    bn_add_floor_lamp(object(builder, "Floor lamp"), bn_pose(bn_v3(0.9f, 0, BACK + 0.35f), 0, 0));
    bn_add_sideboard(object(builder, "Sideboard"), bn_pose(bn_v3(1.95f, 0, BACK + 0.24f), 0, 0));
    bn_add_mirror(object(builder, "Mirror"), bn_pose(bn_v3(1.95f, 1.65f, BACK + 0.08f), -9, 0));
    bn_add_painting(object(builder, "Painting"),
                    bn_pose(bn_v3(1.35f, 1.85f, FRONT), 180, 0)); /* Seen in the mirror. */
    bn_add_plant(object(builder, "Plant"), bn_pose(bn_v3(2.2f, 0, FRONT - 0.7f), 40, 0));
    bn_add_plant(object(builder, "Plant"), bn_pose(bn_v3(-2.12f, 0, BACK + 0.75f), 0, 0));
}

static void add_camera(bn_raw_scene *raw, const char *name, bn_affine pose, double yfov_deg) {
    bn_raw_add_camera(raw, name, &pose)->yfov_deg = yfov_deg;
}

bool bn_demo_build(bn_raw_scene *raw, bn_error *err) {
    bn_raw_declare_unit(raw, 1);
    bn_palette_add(raw);
    bn_shape_builder builder = {raw, BN_AFFINE_IDENTITY, true, err};
    add_shell(&builder);
    add_window(object(&builder, "Window"));
    furnish(&builder);
    add_camera(raw, "Room", bn_pose(bn_v3(0.55f, 1.25f, 2.9f), 7, 3), 43);
    add_camera(raw, "Table", bn_pose(bn_v3(0.75f, 0.85f, 0.9f), 38, 12), 35);
    raw->environment.kind = BN__ENVIRONMENT__KIND__SKY;
    BN_SET(&raw->environment, sun_elevation_deg, 27);
    BN_SET(&raw->environment, sun_azimuth_deg, 240);
    return builder.ok;
}
