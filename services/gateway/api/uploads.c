/* uploads.c: files entering the library, whole or in chunks, and earlier revisions returning. */
#include "services/gateway/api/uploads.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/base/fields.h"
#include "services/gateway/edits/edits.h"
#include "services/gateway/project/editing.h"
#include "services/gateway/project/project_file.h"
#include "shared/base/memory.h"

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
    bool ok = (arrival->is_project ? bn_project_file_read
                                   : bn_intake_upload)(services->projects, arrival, &entered, err);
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

bn_reply bn_put_project(bn_workspace *workspace, const bn_request *request) {
    bn_arrival arrival = {{.name = request->parameters[0]}, true, request->file};
    bn_error err;
    return reply_with_epoch(workspace, bn_api_receive((void *)request->services, &arrival, &err),
                            &err);
}

bn_reply bn_get_project(bn_workspace *none, const bn_request *request) {
    const bn_services *services = request->services;
    g_auto(bn_item) scene = {0};
    bn_error err;
    bn_spool *file = bn_api_find_item(request, &scene, &err)
                         ? bn_spool_create(services->folder->incoming, &err)
                         : NULL;
    int fd = -1;
    if (file && bn_project_file_write(services->projects, &scene, file->fd, &err) &&
        (fd = open(file->path, O_RDONLY | O_CLOEXEC)) < 0)
        bn_error_set_system(&err, "pack the project");
    bn_spool_destroy(file);
    if (fd < 0) return bn_reply_error(&err);
    g_autofree char *name = bn_format("%s" BN_PROJECT_EXTENSION, scene.name);
    return bn_reply_as_download(bn_reply_file(fd, "application/octet-stream"), name);
}

static json_t *choose_model(const json_t *before, const bn_design *design, void *choice,
                            bn_error *err) {
    json_auto_t *patch = json_pack("{s{sO}}", "model", "file", json_object_get(choice, "model"));
    return bn_edits_patch(before, patch, err);
}

static bool offers_model(bn_project *project, const json_t *choice, bn_error *err) {
    g_autoptr(bn_edited_scene) scene = bn_project_scene(project, BN_MAIN_OPTION, NULL, err);
    if (!scene || !scene->model) return scene; /* Another model may be the cure. */
    const json_t *models = json_object_get(scene->model->report, "models");
    for (size_t i = 0; i < json_array_size(models); i++)
        if (json_equal(json_array_get(models, i), json_object_get(choice, "model"))) return true;
    return bn_fail(err, "'%s' holds no model called '%.200s'", scene->name.text,
                   bn_json_string_at(choice, "model"));
}

bn_reply bn_put_model(bn_workspace *workspace, const bn_request *request) {
    static const bn_field fields[] = {{"model", BN_FIELD_NAME, .required = true}, {0}};
    g_auto(bn_entered) entered = {0};
    bn_error err;
    json_auto_t *choice = bn_fields_apply(fields, NULL, request->body, &err);
    if (!choice || !bn_api_find_item(request, &entered.item, &err)) return bn_reply_error(&err);
    entered.project = bn_projects_get(request->services->projects, entered.item.id);
    if (!offers_model(entered.project, choice, &err) ||
        !bn_project_edit(entered.project, &(bn_edit_terms){BN_MAIN_OPTION}, choose_model, choice,
                         &err))
        return bn_reply_error(&err);
    g_autoptr(bn_edited_scene) scene =
        bn_project_scene(entered.project, BN_MAIN_OPTION, NULL, &err);
    if (scene && !scene->model) err = scene->problem;
    entered.compiled = scene ? bn_compiled_retain(scene->model) : NULL;
    return reply_with_epoch(workspace, entered.compiled ? describe(&entered) : NULL, &err);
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
        {"kind", BN_FIELD_WORD, .words = BN_ITEM_KIND_WORDS "|project", .required = true},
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
    int kind = bn_word_index(BN_ITEM_KIND_WORDS, bn_json_string_at(file, "kind"));
    bn_arrival expected = {{kind < 0 ? BN_ITEM_SCENE : kind, bn_json_string_at(file, "name"),
                            kind < 0 ? BN_EXISTING_KEEP_BOTH : MAX(existing, 0)},
                           .is_project = kind < 0};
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
