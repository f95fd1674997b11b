#include "services/gateway/library/kinds.h"

const bn_item_kind_facts bn_item_kinds[BN_ITEM_KINDS] = {
    [BN_ITEM_SCENE] = {"scenes", "scene", "projects"},
    [BN_ITEM_ENVIRONMENT] = {"environments", "environment map", "assets/environments",
                             "--environment"},
    [BN_ITEM_PROFILE] = {"profiles", "photometric file", "assets/profiles", "--profile"},
    [BN_ITEM_TEXTURE] = {"textures", "texture", "assets/textures", "--texture=color"},
};
