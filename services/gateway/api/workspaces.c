/* workspaces.c: the list of workspaces, and the scene that each shows. */
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/base/fields.h"
#include "services/gateway/workspace/opening.h"
#include "shared/base/memory.h"

static json_t *describe(const bn_services *services, bn_workspace *workspace) {
    const char *name = bn_workspace_name(workspace);
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    g_auto(bn_item) scene = {0};
    bn_library_find_id(services->library, BN_ITEM_SCENE, now.scene_id.text, &scene, &(bn_error){0});
    g_autofree char *segment = bn_percent_encode(name);
    json_t *json = json_pack("{ss ss++ ss? ss ss sb sb si}", "name", name, "path", "w/", segment,
                             "/", "scene", scene.name, "scene_id", now.scene_id.text, "option",
                             now.option.text, "asleep", !now.awake, "temporary",
                             bn_workspace_kind_of(workspace) == BN_WORKSPACE_TEMPORARY, "requested",
                             (int)now.workers);
    json_object_update_new(json, bn_stream_describe(bn_workspace_stream(workspace)));
    return json;
}

bn_reply bn_get_workspaces(bn_workspace *none, const bn_request *request) {
    const bn_services *services = request->services;
    g_autoptr(GPtrArray) all = bn_workspaces_list(services->workspaces);
    json_t *list = json_array();
    for (guint i = 0; i < all->len; i++)
        json_array_append_new(list, describe(services, all->pdata[i]));
    return bn_reply_json(json_pack("{so si sb}", "workspaces", list, "max",
                                   (int)bn_workspaces_max(services->workspaces), "has_token",
                                   services->access.has_token));
}

/* By its name or, without one, by its id. So GET, change the name, PUT works. */
static bool find_scene(const bn_services *services, const json_t *choice, const char *name_key,
                       const char *id_key, bn_item *out, bn_error *err) {
    const char *name = bn_json_string_at(choice, name_key), *id = bn_json_string_at(choice, id_key);
    if (name) return bn_library_find(services->library, BN_ITEM_SCENE, name, out, err);
    if (id) return bn_library_find_id(services->library, BN_ITEM_SCENE, id, out, err);
    return bn_fail(err, "say which scene, with %s or %s", name_key, id_key);
}

static bn_workspace *create(const bn_request *request, const json_t *choice, const char *scene_id,
                            bn_error *err) {
    bn_workspaces *all = request->services->workspaces;
    const char *like_name = bn_json_string_at(choice, "like");
    g_autoptr(bn_workspace) like = like_name ? bn_workspaces_find(all, like_name, err) : NULL;
    if (like_name && !like) return NULL;
    bn_workspace_plan plan = {request->parameters[0],
                              json_is_true(json_object_get(choice, "temporary")), scene_id,
                              bn_json_string_at(choice, "option"), like};
    return bn_workspaces_add(all, &plan, err);
}

static bn_workspace *create_or_open(const bn_request *request, const json_t *choice,
                                    const char *scene_id, bn_error *err) {
    bn_workspace *created = create(request, choice, scene_id, err);
    bool exists = !created && err->kind == BN_ERR_STALE;
    if (!exists || request->headers.if_none_match) return created;
    g_autoptr(bn_workspace) workspace =
        bn_workspaces_find(request->services->workspaces, request->parameters[0], err);
    bool ok = workspace &&
              bn_workspace_open(workspace, scene_id, bn_json_string_at(choice, "option"), err);
    return ok ? g_steal_pointer(&workspace) : NULL;
}

bn_reply bn_put_workspace(bn_workspace *none, const bn_request *request) {
    static const bn_field fields[] = {
        {"scene", BN_FIELD_TEXT},
        {"scene_id", BN_FIELD_TEXT},
        {"option", BN_FIELD_TEXT},
        {"temporary", BN_FIELD_SWITCH},
        {"like", BN_FIELD_TEXT},
        {"name", BN_FIELD_READ_ONLY},
        {"path", BN_FIELD_READ_ONLY},
        {"asleep", BN_FIELD_READ_ONLY},
        {"viewers", BN_FIELD_READ_ONLY},
        {"guests", BN_FIELD_READ_ONLY},
        {"watching", BN_FIELD_READ_ONLY},
        {"requested", BN_FIELD_READ_ONLY},
        {0},
    };
    bn_error err;
    json_auto_t *choice = bn_fields_apply(fields, NULL, request->body, &err);
    g_auto(bn_item) scene = {0};
    if (!choice || !find_scene(request->services, choice, "scene", "scene_id", &scene, &err))
        return bn_reply_error(&err);
    g_autoptr(bn_workspace) workspace = create_or_open(request, choice, scene.id, &err);
    return bn_reply_json_or(workspace ? describe(request->services, workspace) : NULL, &err);
}

bn_reply bn_delete_workspace(bn_workspace *none, const bn_request *request) {
    bn_workspaces *all = request->services->workspaces;
    bn_error err;
    g_autoptr(bn_workspace) workspace = bn_workspaces_find(all, request->parameters[0], &err);
    return bn_reply_done_or(workspace && bn_workspaces_remove(all, workspace, &err), &err);
}

/* The scene on show. */

static json_t *describe_scene(const bn_workspace_state *now) {
    const bn_edited_scene *scene = now->scene;
    const Bn__Manifest *manifest = scene->model->manifest;
    json_t *cameras = json_array();
    for (size_t i = 0; i < manifest->n_cameras; i++) {
        const Bn__Camera *own = manifest->cameras[i];
        bn_viewpoint viewpoint = bn_viewpoint_of(own);
        json_t *camera = json_pack("{so}", "name", bn_json_text(own->name ? own->name : ""));
        json_object_update_new(camera, bn_viewpoint_json(&viewpoint));
        json_array_append_new(cameras, camera);
    }
    json_t *json = bn_api_describe_import(scene->name.text, scene->scene_id.text,
                                          scene->revision.text, scene->model, scene);
    json_object_update_new(
        json, json_pack("{ss sb so s{so so} sI}", "option", scene->option.text, "builtin",
                        strcmp(scene->scene_id.text, BN_DEMO) == 0, "cameras", cameras, "bounds",
                        "min", bn_json_vec3(manifest->bounds_min), "max",
                        bn_json_vec3(manifest->bounds_max), "epoch", (json_int_t)now->epoch));
    return json;
}

bn_reply bn_get_scene(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    bn_error err;
    return bn_reply_json_or(bn_workspace_has_model(&now, &err) ? describe_scene(&now) : NULL, &err);
}

bn_reply bn_put_scene(bn_workspace *workspace, const bn_request *request) {
    static const bn_field fields[] = {
        {"name", BN_FIELD_TEXT}, {"id", BN_FIELD_TEXT}, {"option", BN_FIELD_TEXT}, {0}};
    /* The rest of what a GET gives is ignored, and is the importer's to name. */
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    bn_error err;
    json_auto_t *read_only = bn_workspace_has_model(&now, &err) ? describe_scene(&now) : NULL;
    for (const bn_field *field = fields; field->name; field++)
        json_object_del(read_only, field->name);
    json_auto_t *given = json_copy(request->body);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (read_only, key, value) json_object_del(given, key);

    json_auto_t *choice = bn_fields_apply(fields, NULL, given, &err);
    if (choice && json_object_get(choice, "option") && !json_object_get(choice, "id"))
        json_object_set_new(choice, "id", json_string(now.scene_id.text));
    g_auto(bn_item) scene = {0};
    bool ok = choice && find_scene(request->services, choice, "name", "id", &scene, &err) &&
              bn_workspace_open(workspace, scene.id, bn_json_string_at(choice, "option"), &err);
    return ok ? bn_get_scene(workspace, request) : bn_reply_error(&err);
}
