/* stills.c: ordering stills, following them, and fetching their files. */
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/stills/zip.h"
#include "shared/base/message.h"

enum { ZIP_BLOCK_BYTES = 64 << 10 };

/* A still can wait for Open Image Denoise, which is cleaner than the default gather. */
static json_t *with_best_gather(bn_renderer *renderer, const bn_workspace_state *now,
                                const json_t *order) {
    json_t *whole = order ? json_copy((json_t *)order) : json_object();
    Bn__Status *status = bn_renderer_status(renderer, 0, &(bn_error){0});
    if (status && !status->oidn_problem && now->settings.gather == BN__GATHER__MODE__SMOOTH)
        json_object_update_missing_new(whole, json_pack("{ss}", "gather", "oidn"));
    bn_message_free(status);
    return whole;
}

GPtrArray *bn_api_plan_stills(const bn_request *request, const bn_workspace_state *now,
                              const json_t *order, bn_error *err) {
    bn_renderer *renderer = request->services->renderer;
    json_auto_t *whole = with_best_gather(renderer, now, order);
    g_autoptr(GPtrArray) planned =
        bn_workspace_has_model(now, err) ? bn_order_plan(now, whole, err) : NULL;
    if (!planned) return NULL;
    const bn_still_order *first = planned->pdata[0];
    bn_snapshot snapshot = bn_snapshot_read(json_object_get(first->record, "snapshot"));
    return bn_api_check_gather(renderer, &snapshot.settings, err) ? g_steal_pointer(&planned)
                                                                  : NULL;
}

/* A list has no room for every process beside every still. */
static json_t *describe_all(const bn_services *services, const char *id) {
    Bn__Status *status = bn_renderer_status(services->renderer, 0, &(bn_error){0});
    json_t *described = bn_stills_describe(services->stills, status, id), *still = NULL;
    size_t index = 0;
    json_array_foreach (json_object_get(described, "stills"), index, still)
        json_object_set_new(still, "processes", bn_api_processes(id ? status : NULL, true));
    bn_message_free(status);
    return described;
}

static json_t *describe(const bn_services *services, const char *id, bn_error *err) {
    json_auto_t *described = describe_all(services, id);
    json_t *still = json_array_get(json_object_get(described, "stills"), 0);
    if (!still) bn_error_raise(err, BN_ERR_MISSING, "there is no such still");
    return json_incref(still);
}

bn_reply bn_post_still(bn_workspace *workspace, const bn_request *request) {
    const bn_services *services = request->services;
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    g_autoptr(GPtrArray) orders = bn_api_read(workspace, request, &now, &err)
                                      ? bn_api_plan_stills(request, &now, request->body, &err)
                                      : NULL;
    if (!orders || !bn_stills_add(services->stills, orders, &err)) return bn_reply_error(&err);
    json_auto_t *list = json_array();
    for (guint i = 0; i < orders->len; i++)
        json_array_append_new(
            list,
            describe(services, bn_still_id(((bn_still_order *)orders->pdata[i])->record), &err));
    if (bn_order_is_for_lists(request->body))
        return bn_reply_json(json_pack("{sO}", "stills", list));
    return bn_reply_json_or(json_incref(json_array_get(list, 0)), &err);
}

bn_reply bn_get_stills(bn_workspace *none, const bn_request *request) {
    return bn_reply_json(describe_all(request->services, NULL));
}

bn_reply bn_get_still(bn_workspace *none, const bn_request *request) {
    bn_error err;
    return bn_reply_json_or(describe(request->services, request->parameters[0], &err), &err);
}

bn_reply bn_patch_still(bn_workspace *none, const bn_request *request) {
    bn_error err;
    bool ok = bn_api_has_body(request, "a look", &err) &&
              bn_stills_change_look(request->services->stills, request->parameters[0],
                                    request->body, &err);
    return ok ? bn_get_still(NULL, request) : bn_reply_error(&err);
}

bn_reply bn_delete_still(bn_workspace *none, const bn_request *request) {
    bn_error err;
    return bn_reply_done_or(
        bn_links_delete_still(request->services->links, request->parameters[0], &err), &err);
}

bn_reply bn_get_still_image(bn_workspace *none, const bn_request *request) {
    bn_stills *stills = request->services->stills;
    bn_error err;
    json_auto_t *record = bn_stills_find(stills, request->parameters[0], &err);
    if (!record) return bn_reply_error(&err);
    bn_snapshot snapshot = bn_snapshot_read(json_object_get(record, "snapshot"));
    Bn__ImageRequest wanted = BN__IMAGE_REQUEST__INIT;
    bn_still_image image;
    if (!bn_api_read_image_request(request, snapshot.settings.pass, &wanted, &err) ||
        !bn_stills_image(stills, bn_still_id(record), &wanted, &image, &err))
        return bn_reply_error(&err);
    const char *type = bn_api_image_type(wanted.format);
    g_autofree char *name =
        g_strconcat(bn_json_string_at(record, "name"), strrchr(request->path, '.'), NULL);
    return bn_reply_as_download(
        image.fd >= 0 ? bn_reply_file(image.fd, type) : bn_reply_bytes(image.bytes, type), name);
}

bn_reply bn_get_still_small(bn_workspace *none, const bn_request *request) {
    const char *size = g_str_has_suffix(request->path, "/thumbnail.jpg") ? "thumbnail" : "preview";
    bn_error err;
    int fd = bn_stills_open_jpeg(request->services->stills, request->parameters[0], size, &err);
    if (fd < 0) return bn_reply_error(&err);
    bn_reply reply = bn_reply_file(fd, "image/jpeg");
    return json_object_get(request->query, "v") ? bn_api_reply_unchanging(reply) : reply;
}

static ssize_t read_zip(void *zip, uint64_t position, char *buffer, size_t room) {
    ssize_t size = bn_zip_read(zip, buffer, room);
    return size > 0    ? size
           : size == 0 ? MHD_CONTENT_READER_END_OF_STREAM
                       : MHD_CONTENT_READER_END_WITH_ERROR;
}

static void destroy_zip(void *zip) { bn_zip_destroy(zip); }

static bool is_chosen(const bn_request *request, const json_t *record) {
    const char *scene = bn_json_string_at(request->query, "scene"),
               *ids = bn_json_string_at(request->query, "ids");
    return bn_still_is(record, BN_STILL_DONE) && !bn_still_is_hidden(record) &&
           (!scene || g_strcmp0(scene, bn_json_string_at(record, "scene_id")) == 0) &&
           (!ids || strstr(ids, bn_still_id(record)));
}

bn_reply bn_get_stills_zip(bn_workspace *none, const bn_request *request) {
    const bn_services *services = request->services;
    int is_exr = 0;
    bn_error err;
    if (!bn_query_word(request, "format", "jpg|exr", &is_exr, &err)) return bn_reply_error(&err);
    json_auto_t *records = bn_stills_records(services->stills);
    bn_zip *zip = bn_zip_create();
    const char *scene = "stills";
    size_t index = 0;
    json_t *record = NULL;
    json_array_foreach (records, index, record) {
        if (!is_chosen(request, record)) continue;
        g_autofree char *file =
            is_exr ? bn_still_file(record, BN_STILL_LIGHT) : bn_still_jpeg_file(record, "picture");
        g_autofree char *path = bn_folder_path(services->folder, file);
        g_autofree char *name =
            g_strconcat(bn_json_string_at(record, "name"), is_exr ? ".exr" : ".jpg", NULL);
        bn_zip_add(zip, path, name);
        if (json_object_get(request->query, "scene")) scene = bn_json_string_at(record, "scene");
    }
    g_autofree char *name =
        g_strconcat(bn_still_name_of(scene, NULL, NULL, NULL).text, ".zip", NULL);
    struct MHD_Response *response = MHD_create_response_from_callback(
        MHD_SIZE_UNKNOWN, ZIP_BLOCK_BYTES, read_zip, zip, destroy_zip);
    return bn_reply_as_download(bn_reply_response(response, "application/zip"), name);
}
