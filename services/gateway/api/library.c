/* library.c: listing, downloading and deleting scenes and assets. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/library/scene_document.h"
#include "services/gateway/project/intake.h"
#include "shared/base/memory.h"

/* The names of the workspaces that show each scene, by its id. */
static json_t *workspaces_by_scene(const bn_services *services) {
    g_autoptr(GPtrArray) all = bn_workspaces_list(services->workspaces);
    json_t *by_scene = json_object();
    for (guint i = 0; i < all->len; i++) {
        g_auto(bn_workspace_state) now = bn_workspace_read(all->pdata[i]);
        if (!json_object_get(by_scene, now.scene_id.text))
            json_object_set_new(by_scene, now.scene_id.text, json_array());
        json_array_append_new(json_object_get(by_scene, now.scene_id.text),
                              json_string(bn_workspace_name(all->pdata[i])));
    }
    return by_scene;
}

static char *thumbnail_path(const bn_folder *folder, const bn_item *scene) {
    g_autofree char *file = bn_item_file(BN_ITEM_SCENE, scene->id, BN_THUMBNAIL_FILE);
    return bn_folder_path(folder, file);
}

/* It changes with the picture, so that a browser may keep each. */
static json_t *thumbnail_route(const bn_folder *folder, const bn_item *scene) {
    g_autofree char *path = thumbnail_path(folder, scene), *name = bn_percent_encode(scene->name);
    struct stat found;
    if (stat(path, &found) != 0) return json_null();
    return json_sprintf("scenes/%s/thumbnail.jpg?v=%s-%lld", name, scene->id,
                        1000LL * found.st_mtim.tv_sec + found.st_mtim.tv_nsec / 1000000);
}

static json_t *added_at(const json_t *revision) {
    return bn_json_has_number(revision, "added")
               ? bn_json_time(bn_json_number_at(revision, "added"))
               : json_null();
}

static json_t *describe_item(const bn_item *item) {
    return json_pack("{ss ss sI so sI}", "name", item->name, "id", item->id, "bytes",
                     (json_int_t)bn_json_number_at(item->source, "bytes"), "added",
                     added_at(item->source), "revisions",
                     (json_int_t)json_array_size(item->revisions));
}

bn_reply bn_get_items(bn_workspace *workspace, const bn_request *request) {
    const bn_services *services = request->services;
    bn_item_kind kind = bn_api_item_kind(request);
    g_autoptr(GArray) items = bn_library_list(services->library, kind);
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    json_auto_t *shown_in = workspaces_by_scene(services), *nowhere = json_array();
    json_t *list = json_array();
    for (guint i = 0; i < items->len; i++) {
        const bn_item *item = &g_array_index(items, bn_item, i);
        json_t *json = describe_item(item), *summary = json_object_get(item->document, "summary");
        json_t *workspaces = json_object_get(shown_in, item->id);
        json_object_update_new(json,
                               kind != BN_ITEM_SCENE
                                   ? json_pack("{sO?}", "report", summary)
                                   : json_pack("{sO? sb sb so sO}", "triangles",
                                               json_object_get(summary, "triangles"), "current",
                                               strcmp(item->id, now.scene_id.text) == 0, "builtin",
                                               bn_item_is_builtin(item), "thumbnail",
                                               thumbnail_route(services->folder, item),
                                               "workspaces", workspaces ? workspaces : nowhere));
        json_t *path = json_object_get(item->document, "path");
        if (path) json_object_set(json, "served_from", path);
        json_array_append_new(list, json);
    }
    return bn_reply_json(json_pack("{so}", bn_item_kinds[kind].plural, list));
}

bn_reply bn_get_revisions(bn_workspace *none, const bn_request *request) {
    g_auto(bn_item) item = {0};
    bn_error err;
    if (!bn_api_find_item(request, &item, &err)) return bn_reply_error(&err);
    json_t *list = json_array(), *revision = NULL;
    size_t index = 0;
    json_array_foreach (item.revisions, index, revision)
        json_array_append_new(
            list, json_pack("{ss ss sI so sI sb}", "id", bn_json_string_at(revision, "id"), "file",
                            bn_json_string_at(revision, "file"), "bytes",
                            (json_int_t)bn_json_number_at(revision, "bytes"), "added",
                            added_at(revision), "added_files",
                            (json_int_t)json_object_size(json_object_get(revision, "files")),
                            "current", index == 0));
    return bn_reply_json(json_pack("{so}", "revisions", list));
}

bn_reply bn_get_thumbnail(bn_workspace *none, const bn_request *request) {
    g_auto(bn_item) scene = {0};
    bn_error err;
    if (!bn_api_find_item(request, &scene, &err)) return bn_reply_error(&err);
    g_autofree char *path = thumbnail_path(request->services->folder, &scene);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return bn_reply_refusal(BN_ERR_MISSING, "nobody has looked at '%s' yet", scene.name);
    bn_reply reply = bn_reply_file(fd, "image/jpeg");
    if (!json_object_get(request->query, "v")) return reply;
    return bn_reply_with(reply, MHD_HTTP_HEADER_CACHE_CONTROL, "private, max-age=86400");
}

static bool is_zip(int fd) {
    char start[4];
    return pread(fd, start, sizeof start, 0) == sizeof start &&
           memcmp(start, "PK\3\4", sizeof start) == 0;
}

/* A scene of several files that was given on the command line is kept as a zip. */
static bool lacks_zip_extension(int fd, const char *name) {
    const char *extension = strrchr(name, '.');
    return is_zip(fd) && !(extension && strcasecmp(extension, ".zip") == 0);
}

bn_reply bn_get_item(bn_workspace *none, const bn_request *request) {
    g_auto(bn_item) item = {0};
    bn_error err;
    if (!bn_api_find_item(request, &item, &err)) return bn_reply_error(&err);
    const json_t *revision =
        bn_item_revision(&item, bn_json_string_at(request->query, "revision"), &err);
    if (!revision) return bn_reply_error(&err);
    const char *original = bn_json_string_at(revision, "original");
    if (!original)
        return bn_reply_refusal(BN_ERR_MISSING, "'%s' is built in, and has no file to download",
                                item.name);
    g_autofree char *path = bn_original_path(request->services->folder, original);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        bn_error_set_system(&err, "read the file of '%s'", item.name);
        return bn_reply_error(&err);
    }
    if (bn_is_scene_document(revision) && !is_zip(fd)) {
        close(fd);
        fd = bn_scene_document_zip(request->services->folder, revision, &err);
        if (fd < 0) return bn_reply_error(&err);
    }
    g_autofree char *name =
        bn_format("%s%s", item.name, lacks_zip_extension(fd, item.name) ? ".zip" : "");
    return bn_reply_as_download(bn_reply_file(fd, "application/octet-stream"), name);
}

static bool check_not_on_show(const bn_services *services, const bn_item *scene, bn_error *err) {
    json_auto_t *shown_in = workspaces_by_scene(services);
    const json_t *names = json_object_get(shown_in, scene->id);
    size_t count = json_array_size(names);
    if (!count || bn_item_is_builtin(scene)) return true;
    g_autofree char *others = bn_format(" and %zu more", count - 1);
    return bn_refuse(err, BN_ERR_CONFLICT,
                     "'%s' is on show in the workspace '%s'%s: choose another scene there, or "
                     "delete it with ?force=true",
                     scene->name, json_string_value(json_array_get(names, 0)),
                     count > 1 ? others : "");
}

bn_reply bn_delete_item(bn_workspace *none, const bn_request *request) {
    const bn_services *services = request->services;
    g_auto(bn_item) item = {0};
    bool force = false;
    bn_error err;
    bool ok = bn_query_switch(request, "force", &force, &err) &&
              bn_api_find_item(request, &item, &err) &&
              (force || check_not_on_show(services, &item, &err)) &&
              bn_intake_remove(services->projects, &item, &err);
    return bn_reply_done_or(ok, &err);
}
