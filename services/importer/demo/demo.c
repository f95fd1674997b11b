/* The room, and where everything stands in it. */
#include "services/importer/demo/demo.h"

#include "services/importer/demo/furniture.h"
#include "services/importer/demo/palette.h"

/* The inner faces of the walls, and the window in the left one. */
static const float LEFT = -2.8f, RIGHT = 2.8f, BACK = -2.4f, FRONT = 3.2f, CEILING = 2.8f;
static const float WINDOW_BACK = -1.6f, WINDOW_FRONT = 2.0f, SILL = 0.35f, LINTEL = 2.5f;
static const float WALL = 0.15f, CRISP = 0.003f;

static void add_block(bn_workshop *shop, uint32_t material, bn_vec3 low, bn_vec3 high) {
    bn_shape_box(shop, material, low, high, CRISP);
}

/* Walls overlap at their corners, which keeps the sun out of their rounded edges. */
static void add_shell(bn_workshop *shop) {
    bn_vec3 low = bn_v3(LEFT - WALL, -WALL, BACK - WALL);
    bn_vec3 high = bn_v3(RIGHT + WALL, CEILING + WALL, FRONT + WALL);
    bn_shape_sheet(shop, BN_FLOORBOARDS, bn_v3(low.x, 0, high.z), bn_v3(high.x - low.x, 0, 0),
                   bn_v3(0, 0, low.z - high.z));
    bn_shape_sheet(shop, BN_PLASTER, bn_v3(low.x, CEILING, low.z), bn_v3(high.x - low.x, 0, 0),
                   bn_v3(0, 0, high.z - low.z));
    add_block(shop, BN_TEAL_WALL, low, bn_v3(high.x, high.y, BACK));
    add_block(shop, BN_PLASTER, bn_v3(low.x, low.y, FRONT), high);
    add_block(shop, BN_CLAY_WALL, bn_v3(RIGHT, low.y, low.z), high);
    add_block(shop, BN_PLASTER, low, bn_v3(LEFT, high.y, WINDOW_BACK));
    add_block(shop, BN_PLASTER, bn_v3(low.x, low.y, WINDOW_FRONT), bn_v3(LEFT, high.y, high.z));
    add_block(shop, BN_PLASTER, low, bn_v3(LEFT - CRISP, SILL, high.z));
    add_block(shop, BN_PLASTER, bn_v3(low.x, LINTEL, low.z), bn_v3(LEFT - CRISP, high.y, high.z));

    const float skirting = 0.1f, proud = 0.015f;
    add_block(shop, BN_TRIM, low, bn_v3(high.x, skirting, BACK + proud));
    add_block(shop, BN_TRIM, low, bn_v3(LEFT + proud, skirting, high.z));
    add_block(shop, BN_TRIM, bn_v3(RIGHT - proud, low.y, low.z), bn_v3(high.x, skirting, high.z));
    add_block(shop, BN_TRIM, bn_v3(low.x, low.y, FRONT - proud), bn_v3(high.x, skirting, high.z));
}

static void add_window(bn_workshop *shop) {
    enum { PANES_ACROSS = 4, PANES_UP = 3 };
    const float bar = 0.02f, x = LEFT - WALL / 2;
    for (int i = 0; i <= PANES_ACROSS; i++) {
        float z = bn_lerp(WINDOW_BACK, WINDOW_FRONT, (float)i / PANES_ACROSS);
        add_block(shop, BN_IRON, bn_v3(x - 0.03f, SILL, z - bar),
                  bn_v3(x + 0.03f, LINTEL, z + bar));
    }
    for (int i = 0; i <= PANES_UP; i++) {
        float y = bn_lerp(SILL, LINTEL, (float)i / PANES_UP);
        add_block(shop, BN_IRON, bn_v3(x - bar, y - bar, WINDOW_BACK),
                  bn_v3(x + bar, y + bar, WINDOW_FRONT));
    }
    bn_shape_sheet(shop, BN_PANE, bn_v3(x, SILL, WINDOW_BACK),
                   bn_v3(0, 0, WINDOW_FRONT - WINDOW_BACK), bn_v3(0, LINTEL - SILL, 0));
    for (int i = 0; i < 2; i++) {
        shop->frame =
            bn_pose(bn_v3(LEFT + 0.09f, 0.02f, i ? WINDOW_FRONT : WINDOW_BACK - 0.6f), 0, 0);
        bn_shape_curtain(shop, BN_LINEN, 0.6f, CEILING - 0.02f);
    }
}

static void furnish(bn_workshop *shop) {
    shop->frame = BN_AFFINE_IDENTITY;
    bn_shape_sheet(shop, BN_RUG, bn_v3(-1.9f, 0.008f, 0.7f), bn_v3(3.1f, 0, 0), bn_v3(0, 0, -2.3f));
    bn_add_seat(shop, bn_pose(bn_v3(-0.55f, 0, BACK + 0.5f), 0, 0), BN_LINEN, 3);
    bn_add_cushion(shop, bn_pose(bn_v3(-1.27f, 0.46f, BACK + 0.6f), 22, 20), BN_RUST);
    bn_add_cushion(shop, bn_pose(bn_v3(0.18f, 0.46f, BACK + 0.6f), -20, 20), BN_NAVY);
    bn_add_seat(shop, bn_pose(bn_v3(1.75f, 0, -0.35f), -62, 0), BN_MUSTARD, 1);
    bn_add_coffee_table(shop, bn_pose(bn_v3(-0.35f, 0, -0.35f), 0, 0));
    bn_add_painting(shop, bn_pose(bn_v3(-0.55f, 1.7f, BACK), 0, 0));
    bn_add_floor_lamp(shop, bn_pose(bn_v3(0.9f, 0, BACK + 0.35f), 0, 0));
    bn_add_sideboard(shop, bn_pose(bn_v3(1.95f, 0, BACK + 0.24f), 0, 0));
    bn_add_mirror(shop, bn_pose(bn_v3(1.95f, 1.65f, BACK + 0.08f), -9, 0));
    bn_add_painting(shop, bn_pose(bn_v3(1.35f, 1.85f, FRONT), 180, 0)); /* Seen in the mirror. */
    bn_add_plant(shop, bn_pose(bn_v3(2.2f, 0, FRONT - 0.7f), 40, 0));
    bn_add_plant(shop, bn_pose(bn_v3(-2.12f, 0, BACK + 0.75f), 0, 0));
}

static void add_camera(bn_draft *draft, const char *name, bn_affine pose, double yfov_deg) {
    bn_draft_add_camera(draft, name, &pose)->yfov_deg = yfov_deg;
}

bool bn_demo_build(bn_draft *draft, bn_error *err) {
    bn_palette_add(draft);
    bn_workshop shop = {draft, BN_AFFINE_IDENTITY, true, err};
    add_shell(&shop);
    add_window(&shop);
    furnish(&shop);
    add_camera(draft, "Room", bn_pose(bn_v3(0.55f, 1.25f, 2.9f), 7, 3), 43);
    add_camera(draft, "Table", bn_pose(bn_v3(0.75f, 0.85f, 0.9f), 38, 12), 35);
    draft->environment.kind = BN__ENVIRONMENT__KIND__SKY;
    BN_SET(&draft->environment, sun_elevation_deg, 27);
    BN_SET(&draft->environment, sun_azimuth_deg, 240);
    return shop.ok;
}
