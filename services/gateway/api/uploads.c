/* uploads.c: files entering the library, whole or in chunks, and earlier revisions returning. */
#include "services/gateway/api/uploads.h"

#include <math.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/base/fields.h"
#include "services/gateway/project/intake.h"

static const double MAX_OFFSET = 0x1p53;

static json_t *describe(const bn_entered *entered) {
    const bn_item *item = &entered->item;
    g_autoptr(bn_edited_scene) scene = NULL;
    if (entered->project)
        scene = bn_project_scene(entered->project, BN_MAIN_OPTION, NULL, &(bn_error){0});
    bool has_model = scene && scene->model;
    json_t *json =
        bn_api_describe_import(item->name, item->id, bn_json_string_at(item->source, "id"),
                               has_model ? scene->model : entered->compiled, scene);
    json_object_set_new(json, "bytes",
                        json_integer((json_int_t)bn_json_number_at(item->source, "bytes")));
    json_auto_t *lighting = has_model ? bn_edited_scene_describe(scene) : NULL;
    if (lighting) json_object_set(json, "unmatched", json_object_get(lighting, "unmatched"));
    return json;
}

json_t *bn_api_receive(void *context, const bn_arrival *arrival, bn_error *err) {
    const bn_services *services = context;
    g_auto(bn_entered) entered = {0};
    bool ok = bn_intake_upload(services->projects, arrival, &entered, err);
    return ok ? describe(&entered) : NULL;
}

/* Takes over `result`; NULL means that *err says why there is none. */
static bn_reply reply_with_epoch(bn_workspace *workspace, json_t *result, const bn_error *err) {
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    if (result) json_object_set_new(result, "epoch", json_integer((json_int_t)now.epoch));
    return bn_reply_json_or(result, err);
}

bn_reply bn_put_item(bn_workspace *workspace, const bn_request *request) {
    int existing = 0;
    bn_error err;
    bool amend = false;
    if (!bn_query_word(request, "existing", BN_EXISTING_WORDS, &existing, &err) ||
        !bn_query_switch(request, "amend", &amend, &err))
        return bn_reply_error(&err);
    bn_arrival arrival = {
        {bn_api_item_kind(request), request->parameters[0], existing, .amend = amend},
        .file = request->file};
    return reply_with_epoch(workspace, bn_api_receive((void *)request->services, &arrival, &err),
                            &err);
}

bn_reply bn_put_extra_file(bn_workspace *workspace, const bn_request *request) {
    const bn_services *services = request->services;
    g_auto(bn_item) scene = {0};
    g_auto(bn_entered) entered = {0};
    bn_error err;
    bool ok = bn_api_find_item(request, &scene, &err) &&
              bn_intake_extra_file(services->projects, &scene, request->parameters[1],
                                   request->file, &entered, &err);
    return reply_with_epoch(workspace, ok ? describe(&entered) : NULL, &err);
}

bn_reply bn_post_restore(bn_workspace *workspace, const bn_request *request) {
    const bn_services *services = request->services;
    g_auto(bn_item) item = {0};
    g_auto(bn_entered) entered = {0};
    bn_error err;
    bool ok = bn_api_find_item(request, &item, &err) &&
              bn_intake_restore(services->projects, &item, request->parameters[1], &entered, &err);
    return reply_with_epoch(workspace, ok ? describe(&entered) : NULL, &err);
}

bn_reply bn_post_upload(bn_workspace *none, const bn_request *request) {
    static const bn_field fields[] = {
        {"kind", BN_FIELD_WORD, .words = BN_ITEM_KIND_WORDS, .required = true},
        {"name", BN_FIELD_TEXT, .required = true},
        {"bytes", BN_FIELD_WHOLE, 0, MAX_OFFSET, .required = true, .expected = "the file's size"},
        {"existing", BN_FIELD_WORD, .words = BN_EXISTING_WORDS},
        {0}};
    const bn_services *services = request->services;
    bn_error err;
    json_auto_t *file = bn_fields_apply(fields, NULL, request->body, &err);
    if (!file) return bn_reply_error(&err);
    uint64_t bytes = (uint64_t)bn_json_number_at(file, "bytes");
    int existing = bn_word_index(BN_EXISTING_WORDS, bn_json_string_at(file, "existing"));
    bn_arrival expected = {{bn_word_index(BN_ITEM_KIND_WORDS, bn_json_string_at(file, "kind")),
                            bn_json_string_at(file, "name"), MAX(existing, 0)}};
    g_auto(bn_item) replaced = {0};
    bool ok = bn_file_size_check(bytes, services->max_upload_mb, &err) &&
              bn_library_check(services->library, &expected.to, &replaced, &err) &&
              (bytes || bn_fail(&err, "'%s' is empty", expected.to.name));
    return bn_reply_json_or(ok ? bn_uploads_begin(services->uploads, &expected, bytes, &err) : NULL,
                            &err);
}

bn_reply bn_put_chunk(bn_workspace *none, const bn_request *request) {
    bn_error err;
    double offset = 0;
    if (!bn_query_numbers(request, "offset", 0, MAX_OFFSET, &offset, 1, &err))
        return bn_reply_error(&err);
    if (offset != floor(offset)) return bn_reply_refusal(BN_ERR_INVALID, "offset must be whole");
    json_t *upload = bn_uploads_add(request->services->uploads, request->parameters[0],
                                    (uint64_t)offset, request->file, &err);
    return bn_reply_json_or(upload, &err);
}

bn_reply bn_get_upload(bn_workspace *none, const bn_request *request) {
    bn_error err;
    return bn_reply_json_or(
        bn_uploads_read(request->services->uploads, request->parameters[0], &err), &err);
}

bn_reply bn_delete_upload(bn_workspace *none, const bn_request *request) {
    bn_error err;
    return bn_reply_json_or(
        bn_uploads_cancel(request->services->uploads, request->parameters[0], &err), &err);
}
