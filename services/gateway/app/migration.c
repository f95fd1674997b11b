#include "services/gateway/app/migration.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "services/gateway/app/last_run.h"
#include "services/gateway/edits/edits.h"
#include "services/gateway/project/placement.h"
#include "services/gateway/store/document.h"
#include "services/gateway/workspace/saving.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"

/* Format 1 had state.json, and a folder for each item, named as the item is. */
#define OLD_STATE "state.json"
static const char *const OLD_FOLDERS[] = {
    [BN_ITEM_SCENE] = "scenes", [BN_ITEM_ENVIRONMENT] = "environments"};
static const char *const NEW_NAMES[] = {"projects", "assets", BN_WORKSPACES_FOLDER,
                                        BN_LAST_RUN_FILE};

typedef struct {
    const bn_folder *folder;
    bn_item_kind kind;
    const char *name;
    bn_id id;
} old_item;

/* The id follows from the name, so that a later run can tell which items were carried over. */
static old_item old_item_of(const bn_folder *folder, const bn_label *label, bn_item_kind kind,
                            const char *name) {
    g_autofree char *seed = bn_format("%s/%s/%s", label->id.text, OLD_FOLDERS[kind], name);
    bool is_demo = kind == BN_ITEM_SCENE && strcmp(name, BN_DEMO) == 0;
    return (old_item){folder, kind, name,
                      bn_id_of(is_demo ? BN_DEMO : bn_hash_text_of(seed, strlen(seed)).text)};
}

static char *old_file(const old_item *item, const char *file) {
    return bn_format("%s/%s/%s", OLD_FOLDERS[item->kind], item->name, file);
}

static bool save(const old_item *item, const char *file, const json_t *document, bn_error *err) {
    g_autofree char *name = bn_item_file(item->kind, item->id.text, file);
    return bn_document_save(item->folder, name, document, err);
}

/* Gives a file of format 1 a second name, which needs no room on most disks. */
static bool carry_file(const bn_folder *folder, const char *from, const char *to, bn_error *err) {
    g_autofree char *path = bn_folder_path(folder, from), *twin = bn_spool_path(folder->incoming);
    bool ok = bn_folder_create(folder->incoming, err) && bn_spool_twin(path, twin, err) &&
              bn_folder_move_in(folder, twin, to, err);
    unlink(twin); /* A rename onto another name of the same file leaves both. */
    return ok;
}

/* *out is NULL if it is absent or damaged. Nothing of format 1 is renamed. */
static bool read_old(const bn_folder *folder, const char *name, json_t **out, bn_error *err) {
    *out = bn_document_read(folder, name, NULL, err);
    return *out || err->kind == BN_ERR_MISSING || err->kind == BN_ERR_INVALID;
}

/* NULL if the old design, which may be absent, is damaged. */
static json_t *convert_design(const json_t *old) {
    g_auto(bn_design) design = bn_design_empty();
    design.placement = bn_placement_of_format_1();
    json_auto_t *none = json_object();
    const json_t *edits = old ? json_object_get(old, "edits") : none;
    bn_error ignored;
    if (!bn_edits_check(edits, &ignored)) return NULL;
    json_object_set_new(design.options, BN_MAIN_OPTION, bn_edits_upgrade(edits));
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach (json_object_get(old, "views"), name, entry)
        json_object_set_new(design.views, name, json_pack("{sO}", "camera", entry));
    json_object_foreach (json_object_get(old, "setups"), name, entry) {
        if (!bn_edits_check(entry, &ignored)) return NULL;
        json_object_set_new(design.setups, name,
                            json_pack("{so}", "light", bn_edits_upgrade(entry)));
    }
    json_auto_t *document = bn_design_json(&design);
    return bn_design_check(document, &ignored) ? json_incref(document) : NULL;
}

/* Sets *converted if there was a design, and all of it is carried over. */
static bool carry_design(const old_item *item, bool *converted, bn_error *err) {
    g_autofree char *design_name = old_file(item, BN_DESIGN_FILE);
    g_autofree char *camera_name = old_file(item, BN_CAMERA_FILE);
    json_auto_t *old = NULL, *camera = NULL;
    if (!read_old(item->folder, design_name, &old, err) ||
        !read_old(item->folder, camera_name, &camera, err))
        return false;
    json_auto_t *design = convert_design(old);
    *converted = old && design;
    if (!design) design = convert_design(NULL);
    json_auto_t *kept = camera ? json_pack("{sO}", "camera", camera) : NULL;
    return save(item, BN_DESIGN_FILE, design, err) &&
           (!kept || save(item, BN_CAMERA_FILE, kept, err));
}

/* What a person might still repair stays with the item. */
static bool carry_damaged_files(const old_item *item, bool design_is_converted, bn_error *err) {
    g_autofree char *folder = old_file(item, "");
    g_autoptr(GPtrArray) files = bn_folder_names(item->folder, folder, err);
    for (guint i = 0; files && i < files->len; i++) {
        const char *file = files->pdata[i];
        bool is_design = strcmp(file, BN_DESIGN_FILE) == 0;
        if (is_design ? design_is_converted : !strstr(file, ".damaged")) continue;
        g_autofree char *from = old_file(item, file), *kept = bn_format("%s.format-1", file);
        g_autofree char *to = bn_item_file(item->kind, item->id.text, kept);
        if (is_design) bn_log("the design of '%s' is damaged; it is kept as %s", item->name, to);
        if (!carry_file(item->folder, from, to, err)) return false;
    }
    return files;
}

static bool carry_original(const old_item *item, const struct stat *found, json_t *revision,
                           bn_error *err) {
    g_autofree char *name = old_file(item, "original");
    g_autofree char *path = bn_folder_path(item->folder, name);
    bn_hash_text hash;
    if (!bn_hash_text_of_file(path, &hash, err)) return false;
    json_object_update_new(revision, json_pack("{ss sI sI}", "original", hash.text, "bytes",
                                               (json_int_t)found->st_size, "added",
                                               (json_int_t)found->st_mtime));
    g_autofree char *to = bn_format(BN_ORIGINALS "/%s", hash.text);
    return carry_file(item->folder, name, to, err);
}

/* A folder without an original was no item, and is left where it is. */
static bool carry_item(const old_item *item, bn_error *err) {
    bool is_demo = strcmp(item->id.text, BN_DEMO) == 0, converted = false;
    g_autofree char *name = old_file(item, "original"),
                    *record_name = old_file(item, "compiled.json");
    g_autofree char *path = bn_folder_path(item->folder, name);
    struct stat found;
    if (!bn_file_name_check(item->name, err)) return true;
    if (!is_demo && stat(path, &found) != 0)
        return errno == ENOENT || errno == ENOTDIR || bn_fail_system(err, "read %s", path);

    json_auto_t *revision = json_pack("{ss ss}", "id", item->id.text, "file", item->name);
    json_auto_t *record = bn_document_read(item->folder, record_name, NULL, err);
    json_t *triangles = json_object_get(json_object_get(record, "report"), "triangles");
    json_auto_t *document =
        json_pack("{ss ss s[O] so*}", "id", item->id.text, "name", item->name, "revisions",
                  revision, "summary", json_pack("{sO}", "triangles", triangles));
    return (is_demo || carry_original(item, &found, revision, err)) &&
           (item->kind != BN_ITEM_SCENE || carry_design(item, &converted, err)) &&
           carry_damaged_files(item, converted, err) && save(item, BN_ITEM_FILE, document, err);
}

static bool remove_if_carried(const old_item *item, bn_error *err) {
    g_autofree char *name = bn_item_file(item->kind, item->id.text, BN_ITEM_FILE);
    g_autofree char *path = bn_folder_path(item->folder, name);
    g_autofree char *old = bn_format("%s/%s", OLD_FOLDERS[item->kind], item->name);
    return access(path, F_OK) != 0 || bn_folder_remove(item->folder, old, err);
}

static bool for_each_old_item(const bn_folder *folder, const bn_label *label,
                              bool (*visit)(const old_item *item, bn_error *err), bn_error *err) {
    for (bn_item_kind kind = 0; kind < BN_COUNT(OLD_FOLDERS); kind++) {
        g_autoptr(GPtrArray) names = bn_folder_names(folder, OLD_FOLDERS[kind], err);
        if (!names) return false;
        for (guint i = 0; i < names->len; i++) {
            old_item item = old_item_of(folder, label, kind, names->pdata[i]);
            if (!visit(&item, err)) return false;
        }
    }
    return true;
}

static bool carry_state(const bn_folder *folder, const bn_label *label, const char *workspace,
                        bn_error *err) {
    json_auto_t *state = NULL, *camera = NULL;
    if (!read_old(folder, OLD_STATE, &state, err)) return false;
    const char *name = bn_json_string_at(state, "scene");
    if (!name || !bn_file_name_check(name, err)) return true;
    old_item scene = old_item_of(folder, label, BN_ITEM_SCENE, name);
    g_autofree char *camera_name = old_file(&scene, BN_CAMERA_FILE);
    if (!read_old(folder, camera_name, &camera, err)) return false;
    json_auto_t *shown =
        json_pack("{ss ss sO* sO*}", "scene", scene.id.text, "option", BN_MAIN_OPTION, "settings",
                  json_object_get(state, "settings"), "camera", camera);
    json_auto_t *run = json_pack("{sO*}", "epoch", json_object_get(state, "epoch"));
    g_autofree char *file = bn_workspace_file(workspace);
    return bn_document_save(folder, file, shown, err) &&
           bn_document_save(folder, BN_LAST_RUN_FILE, run, err);
}

static bool upgrade(const bn_folder *folder, bn_label *label, const char *workspace,
                    bn_error *err) {
    bn_log("upgrading the data folder %s to format %d", folder->path, BN_DATA_FORMAT);
    bool ok = true;
    /* An earlier try may have been cut short, and the earlier release may have run since. */
    for (size_t i = 0; ok && i < BN_COUNT(NEW_NAMES); i++)
        ok = bn_folder_remove(folder, NEW_NAMES[i], err);
    label->format = BN_DATA_FORMAT;
    ok = ok && for_each_old_item(folder, label, carry_item, err) &&
         carry_state(folder, label, workspace, err) && bn_label_write(folder, label, err);
    if (!ok) bn_error_prefix(err, "the data folder is left in format 1, with nothing lost");
    return ok;
}

static void remove_format_1(const bn_folder *folder, const bn_label *label) {
    bn_error err;
    if (!for_each_old_item(folder, label, remove_if_carried, &err) ||
        !bn_folder_remove(folder, OLD_STATE, &err))
        bn_log("files of the earlier format are left in the data folder: %s", err.text);
    for (size_t i = 0; i < BN_COUNT(OLD_FOLDERS); i++) {
        g_autofree char *path = bn_folder_path(folder, OLD_FOLDERS[i]);
        rmdir(path);
    }
}

static bool has(const bn_folder *folder, const char *name) {
    g_autofree char *path = bn_folder_path(folder, name);
    return access(path, F_OK) == 0;
}

/* A folder may have lost only its label. */
static bool label_afresh(const bn_folder *folder, bn_label *out, bn_error *err) {
    bool is_old = has(folder, OLD_STATE) || has(folder, OLD_FOLDERS[BN_ITEM_SCENE]);
    for (size_t i = 0; i < BN_COUNT(NEW_NAMES); i++) is_old &= !has(folder, NEW_NAMES[i]);
    *out = (bn_label){is_old ? 1 : BN_DATA_FORMAT, bn_name_of(bn_id_random().text)};
    return bn_label_write(folder, out, err);
}

bool bn_migration_open(bn_folder *folder, const char *workspace, bn_label *out, bn_error *err) {
    /* The label is read first, so that a newer folder is left without even a lock file. */
    if (!bn_label_read(folder, out, err) && err->kind != BN_ERR_MISSING && has(folder, BN_LABEL))
        return false;
    if (!bn_folder_lock(folder, err)) return false;
    bn_spools_clear(folder->incoming);
    bool ok = bn_label_read(folder, out, err) ||
              (err->kind == BN_ERR_MISSING && label_afresh(folder, out, err));
    if (!ok || (out->format < BN_DATA_FORMAT && !upgrade(folder, out, workspace, err)))
        return false;
    remove_format_1(folder, out);
    return true;
}
