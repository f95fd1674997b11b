/* scene_documents.c: parts that are sent by hash, and patches to the document that names them. */
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/library/scene_document.h"
#include "services/gateway/project/intake.h"
#include "services/gateway/store/hashes.h"
#include "services/gateway/store/originals.h"

bn_reply bn_post_parts(bn_workspace *none, const bn_request *request) {
    json_t *hashes = json_object_get(request->body, "parts"), *hash = NULL;
    bool ok = json_is_array(hashes) && json_object_size(request->body) == 1;
    size_t index = 0;
    json_array_foreach (hashes, index, hash) ok = ok && bn_is_hash(json_string_value(hash));
    if (!ok)
        return bn_reply_refusal(BN_ERR_INVALID, "the body must be {\"parts\": [HASH, ...]}, where "
                                                "each is 64 hexadecimal digits in lower case");
    json_t *missing = json_array();
    json_array_foreach (hashes, index, hash)
        if (!bn_original_exists(request->services->folder, json_string_value(hash),
                                BN_PART_LEASE_S))
            json_array_append(missing, hash);
    return bn_reply_json(json_pack("{so}", "missing", missing));
}

bn_reply bn_put_part(bn_workspace *none, const bn_request *request) {
    bn_error err;
    return bn_reply_done_or(
        bn_part_add(request->services->folder, request->file, request->parameters[0], &err), &err);
}

static bool check_patch(const bn_request *request, const bn_item *scene, bn_error *err) {
    const char *meant = bn_json_string_at(request->query, "revision");
    if (meant && strcmp(meant, bn_json_string_at(scene->source, "id")) != 0)
        return bn_refuse(err, BN_ERR_STALE, "'%s' has another revision by now", scene->name);
    if (!bn_is_scene_document(scene->source))
        return bn_refuse(err, BN_ERR_CONFLICT, "'%s' is not a scene document", scene->name);
    return bn_api_has_body(request, "the patch", err);
}

static bn_reply reply_revision(const bn_item *scene) {
    return bn_reply_json(json_pack("{ss ss sO}", "name", scene->name, "id", scene->id, "revision",
                                   json_object_get(scene->source, "id")));
}

bn_reply bn_patch_document(bn_workspace *none, const bn_request *request) {
    const bn_services *services = request->services;
    g_auto(bn_item) scene = {0};
    bn_error err;
    if (!bn_api_find_item(request, &scene, &err) || !check_patch(request, &scene, &err))
        return bn_reply_error(&err);
    if (json_object_size(request->body) == 0) return reply_revision(&scene);
    bn_arrival arrival = {
        {BN_ITEM_SCENE, scene.name, .amend = true, .after = scene.source},
        .file = bn_scene_document_patch(services->folder, scene.source, request->body, &err)};
    g_auto(bn_entered) entered = {0};
    bool ok = arrival.file && bn_intake_upload(services->projects, &arrival, &entered, &err);
    bn_spool_destroy(arrival.file);
    return ok ? reply_revision(&entered.item) : bn_reply_error(&err);
}
