/* finishes.c: the built-in finishes, and small pictures of those and of uploaded textures. */
#include <stdlib.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/edits/finish.h"
#include "shared/display/encode.h"
#include "shared/scene/store.h"
#include "shared/scene/texture.h"

enum { SWATCH_SIDE = 256, SWATCH_QUALITY = 88 };

bn_reply bn_get_finishes(bn_workspace *none, const bn_request *request) {
    return bn_reply_json(json_pack("{so}", "finishes", bn_finishes_describe()));
}

static bool encode_small_level(const bn_blob *blob, bn_bytes *jpeg, bn_error *err) {
    bn_texture texture;
    if (!bn_texture_open(blob->data, blob->size, &texture, err)) return false;
    const bn_texture_level *level = texture.levels;
    while (level->width > SWATCH_SIDE || level->height > SWATCH_SIDE) level++;
    return bn_encode_jpeg(&(bn_bitmap){level->width, level->height, (uint8_t *)level->texels},
                          SWATCH_QUALITY, jpeg, err);
}

static bn_reply reply_swatch(const bn_services *services, const char *texture) {
    bn_asset asset = {BN_ITEM_TEXTURE, bn_name_of(texture), BN_EDITS_TEXTURE};
    bn_error err;
    if (!bn_asset_compile(services->imports, services->library, &asset, &err))
        return bn_reply_error(&err);
    bn_blob *blob = bn_store_get(services->folder->cache, &asset.compiled->ref, &err);
    bn_bytes jpeg = {0};
    bool ok = blob && encode_small_level(blob, &jpeg, &err);
    bn_blob_release(blob);
    bn_compiled_release(asset.compiled);
    return ok ? bn_reply_bytes(jpeg, "image/jpeg") : bn_reply_error(&err);
}

bn_reply bn_get_finish_swatch(bn_workspace *none, const bn_request *request) {
    const bn_finish *finish = bn_finish_named(request->parameters[0]);
    if (!finish || !finish->maps[BN_COLOR_MAP])
        return bn_reply_refusal(BN_ERR_MISSING, "no finish of that name has a pattern");
    bn_reply reply = reply_swatch(request->services, finish->maps[BN_COLOR_MAP]);
    return reply.status == MHD_HTTP_OK
               ? bn_reply_with(reply, MHD_HTTP_HEADER_CACHE_CONTROL, "private, max-age=86400")
               : reply;
}

bn_reply bn_get_texture_swatch(bn_workspace *none, const bn_request *request) {
    return reply_swatch(request->services, request->parameters[0]);
}
