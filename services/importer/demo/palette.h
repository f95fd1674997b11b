/* palette.h: the demo's materials, which are a raw scene's first, in this order. */
#pragma once

#include "services/importer/raw/raw_scene.h"

enum {
    BN_PLASTER,
    BN_TEAL_WALL,
    BN_CLAY_WALL,
    BN_TRIM,
    BN_FLOORBOARDS,
    BN_RUG,
    BN_PAINTING,
    BN_LINEN,
    BN_MUSTARD,
    BN_RUST,
    BN_NAVY,
    BN_WALNUT,
    BN_BRASS,
    BN_IRON,
    BN_MIRROR,
    BN_GLASS,
    BN_PANE,
    BN_CERAMIC,
    BN_LEAF,
    BN_SHADE,
    BN_PALETTE_SIZE,
};

void bn_palette_add(bn_raw_scene *raw);
