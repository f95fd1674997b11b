/* library.c: the scene on show, and the scenes and environment maps to choose from. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/base/fields.h"
#include "services/gateway/workspace/camera.h"
#include "shared/base/memory.h"

static bn_item item_of(const bn_request *request) {
    static const char scenes[] = "/api/v1/scenes";
    bool is_scene = strncmp(request->path, scenes, strlen(scenes)) == 0;
    return (bn_item){is_scene ? BN_SCENES : BN_ENVIRONMENTS, request->parameter};
}

static json_t *describe_import(const char *name, json_t *report) {
    json_t *json = json_pack("{ss}", "name", name);
    json_object_update_missing(json, report);
    json_object_del(json, "hash");
    json_object_del(json, "size");
    return json;
}

static json_t *describe_scene(const bn_workspace_state *now) {
    const Bn__Manifest *manifest = now->project.model->manifest;
    json_t *cameras = json_array();
    for (size_t i = 0; i < manifest->n_cameras; i++) {
        const Bn__Camera *own = manifest->cameras[i];
        json_t *camera = json_pack("{so}", "name", bn_json_text(own->name ? own->name : ""));
        json_object_update_new(camera, bn_camera_json(own));
        json_array_append_new(cameras, camera);
    }
    json_t *json = describe_import(now->project.name, now->project.model->report);
    json_object_update_new(json, json_pack("{so s{so so} sI}", "cameras", cameras, "bounds", "min",
                                           bn_json_vec3(manifest->bounds_min), "max",
                                           bn_json_vec3(manifest->bounds_max), "epoch",
                                           (json_int_t)now->epoch));
    return json;
}

bn_reply bn_get_scene(bn_gateway *gateway, const bn_request *request) {
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    bn_error err;
    json_t *scene = bn_api_has_model(&now.project, &err) ? describe_scene(&now) : NULL;
    bn_workspace_state_clear(&now);
    return bn_reply_json_or(scene, &err);
}

bn_reply bn_put_scene(bn_gateway *gateway, const bn_request *request) {
    static const bn_field fields[] = {{"name", BN_FIELD_TEXT, .required = true},
                                      {"epoch", BN_FIELD_READ_ONLY},
                                      {"bounds", BN_FIELD_READ_ONLY},
                                      {0}};
    /* The rest of what a GET gives is the importer's to name. */
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    json_t *given = json_copy(request->body), *value = NULL;
    json_t *report = now.project.model ? now.project.model->report : NULL;
    const char *key = NULL;
    json_object_foreach (report, key, value)
        if (strcmp(key, "name") != 0) json_object_del(given, key);
    bn_workspace_state_clear(&now);

    bn_error err = {0};
    json_t *choice = bn_fields_apply(fields, NULL, given, &err);
    bool ok = choice && bn_studio_show(&gateway->studio, bn_json_string_at(choice, "name"), &err);
    json_decref(choice);
    json_decref(given);
    return ok ? bn_get_scene(gateway, request) : bn_reply_error(&err);
}

bn_reply bn_get_items(bn_gateway *gateway, const bn_request *request) {
    bn_item_kind kind = item_of(request).kind;
    json_t *items = bn_library_list(&gateway->studio.library, kind), *item = NULL;
    if (kind == BN_ENVIRONMENTS) return bn_reply_json(json_pack("{so}", "environments", items));
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    size_t index = 0;
    json_array_foreach (items, index, item) {
        bool current = strcmp(bn_json_string_at(item, "name"), now.project.name) == 0;
        json_object_set_new(item, "current", json_boolean(current));
    }
    bn_workspace_state_clear(&now);
    return bn_reply_json(json_pack("{so}", "scenes", items));
}

bn_reply bn_put_item(bn_gateway *gateway, const bn_request *request) {
    bn_error err;
    json_t *report = bn_studio_add_upload(&gateway->studio, item_of(request), request->file, &err);
    if (!report) return bn_reply_error(&err);
    json_t *json = describe_import(request->parameter, report);
    json_decref(report);
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    json_object_set_new(json, "bytes", json_integer((json_int_t)request->file->size));
    json_object_set_new(json, "epoch", json_integer((json_int_t)now.epoch));
    bn_workspace_state_clear(&now);
    return bn_reply_json(json);
}

/* A scene of several files that was given on the command line is kept as a zip. */
static bool lacks_zip_extension(int fd, const char *name) {
    char start[4];
    const char *extension = strrchr(name, '.');
    return pread(fd, start, sizeof start, 0) == sizeof start &&
           memcmp(start, "PK\3\4", sizeof start) == 0 &&
           !(extension && strcasecmp(extension, ".zip") == 0);
}

bn_reply bn_get_item(bn_gateway *gateway, const bn_request *request) {
    bn_error err;
    int fd = bn_library_open_original(&gateway->studio.library, item_of(request), &err);
    if (fd < 0) return bn_reply_error(&err);
    char *name = bn_percent_encode(request->parameter);
    char *disposition = bn_format("attachment; filename*=UTF-8''%s%s", name,
                                  lacks_zip_extension(fd, name) ? ".zip" : "");
    uint64_t size = (uint64_t)lseek(fd, 0, SEEK_END);
    bn_reply reply =
        bn_reply_response(MHD_create_response_from_fd64(size, fd), "application/octet-stream");
    bn_reply_with(reply, "Content-Disposition", disposition);
    free(disposition);
    free(name);
    return reply;
}

bn_reply bn_delete_item(bn_gateway *gateway, const bn_request *request) {
    bn_error err;
    return bn_reply_done_or(bn_studio_remove(&gateway->studio, item_of(request), &err), &err);
}
