#include "services/gateway/project/intake.h"

#include <stdlib.h>
#include <string.h>

#include "services/gateway/edits/edits.h"
#include "services/gateway/project/private.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

enum { USERS_IN_ERROR = 6 };

void bn_entered_clear(bn_entered *entered) {
    bn_item_clear(&entered->item);
    bn_compiled_release(g_steal_pointer(&entered->compiled));
    bn_project_release(g_steal_pointer(&entered->project));
}

/* How to import a file for an item: as that item's project would. */
typedef struct {
    bn_import_order order;
    bn_project *project; /* NULL for an asset or a new scene. */
    bn_design design;
    const char *flags[BN_MAX_IMPORT_FLAGS];
    json_t *files; /* That were added to its last revision. The next may lack them too. */
} plan;

static void plan_clear(plan *self) {
    if (self->project) self->project->imports--;
    bn_project_release(self->project);
    bn_design_clear(&self->design);
    json_decref(self->files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(plan, plan_clear)

/* `item` is zeroed if it is new. */
static bool plan_for(bn_projects *projects, bn_item_kind kind, const bn_item *item, plan *self,
                     bn_error *err) {
    self->order.kind = kind;
    if (kind != BN_ITEM_SCENE || !item->document) return true;
    self->project = bn_projects_get(projects, item->id);
    self->project->imports++;
    self->files = json_incref(json_object_get(item->source, "files"));
    if (!bn_project_read(self->project, &self->design, err)) return false;
    bn_edits_import_flags(json_object_get(self->design.options, BN_MAIN_OPTION), self->flags);
    self->order.flags = self->flags;
    return true;
}

static bool plan_destination(bn_projects *projects, const bn_destination *to, plan *self,
                             bn_error *err) {
    g_auto(bn_item) replaced = {0};
    return bn_library_check(projects->config.library, to, &replaced, err) &&
           plan_for(projects, to->kind, &replaced, self, err);
}

static void announce(bn_projects *projects, bn_entered *entered) {
    if (entered->item.kind == BN_ITEM_SCENE)
        entered->project = bn_projects_get(projects, entered->item.id);
    bn_projects_follow(projects, &entered->item);
}

static bool enter(bn_projects *projects, const bn_destination *to, bn_entered *out, bn_error *err) {
    if (!out->compiled ||
        !bn_library_add(projects->config.library, to, out->compiled, &out->item, err))
        return false;
    if (!to->amend) bn_log_info("'%s' entered the library", out->item.name);
    announce(projects, out);
    return true;
}

bool bn_intake_upload(bn_projects *projects, const bn_arrival *arrival, bn_entered *out,
                      bn_error *err) {
    const bn_projects_config *config = &projects->config;
    const bn_destination *to = &arrival->to;
    g_auto(plan) how = {.order.cancel = arrival->decided};
    bn_hash_text hash;
    if (!plan_destination(projects, to, &how, err) ||
        !bn_original_add(config->folder, arrival->file, &hash, err))
        return false;
    json_auto_t *source =
        json_pack("{ss sO* ss}", "file", to->name, "files", how.files, "original", hash.text);
    how.order.source = source;
    out->compiled = bn_imports_get(config->imports, &how.order, err);
    bn_holds_release(config->folder->holds, hash.text);
    if (!out->compiled) bn_log_info("'%s' was refused: %s", to->name, err->text);
    if (out->compiled && arrival->decided && atomic_exchange(arrival->decided, true))
        return bn_refuse(err, BN_ERR_CONFLICT, "the upload was cancelled");
    return enter(projects, to, out, err);
}

/* An item that has no path, since it was uploaded or stored by format 1, is taken for the file of
 * its name if both compile to the same scene. Their bytes may differ, as those of two zips do. */
static bool find_twin(bn_projects *projects, const char *name, const bn_compiled *compiled,
                      bn_item *out) {
    const bn_projects_config *config = &projects->config;
    bn_error ignored;
    if (!bn_library_find(config->library, BN_ITEM_SCENE, name, out, &ignored) ||
        json_object_get(out->document, "path"))
        return false;
    g_autoptr(bn_compiled) stored =
        bn_imports_get(config->imports, &(bn_import_order){BN_ITEM_SCENE, out->source}, &ignored);
    return stored && bn_message_equal(&stored->ref, &compiled->ref);
}

bool bn_intake_path(bn_projects *projects, const char *path, bn_entered *out, bn_error *err) {
    g_autofree char *name = bn_file_name_of(path);
    /* The file itself may be a link that each export points elsewhere. */
    g_autofree char *folder = g_path_get_dirname(path), *real_folder = realpath(folder, NULL);
    g_autofree char *whole = bn_format("%s/%s", real_folder ? real_folder : folder, basename(path));
    bn_destination to = {BN_ITEM_SCENE, name, .path = whole};
    g_auto(plan) how = {0};
    if (!plan_destination(projects, &to, &how, err)) return false;
    json_auto_t *source = json_pack("{ss sO*}", "file", name, "files", how.files);
    how.order.source = source;
    out->compiled = bn_imports_bundle(projects->config.imports, &how.order, path, err);
    g_auto(bn_item) twin = {0};
    if (out->compiled && !how.project && find_twin(projects, name, out->compiled, &twin))
        to.after = twin.source;
    return enter(projects, &to, out, err);
}

bool bn_intake_borrowed(bn_projects *projects, const char *path, bn_entered *out, bn_error *err) {
    g_autofree char *name = bn_file_name_of(path);
    json_auto_t *source = json_pack("{ss sb}", "file", name, "borrowed", true);
    out->compiled =
        bn_imports_get(projects->config.imports, &(bn_import_order){BN_ITEM_SCENE, source}, err);
    return enter(projects, &(bn_destination){BN_ITEM_SCENE, name, .path = path}, out, err);
}

bool bn_intake_extra_file(bn_projects *projects, const bn_item *scene, const char *name,
                          bn_spool *file, bn_entered *out, bn_error *err) {
    const bn_projects_config *config = &projects->config;
    if (!json_object_get(scene->source, "original"))
        return bn_refuse(err, BN_ERR_CONFLICT, "'%s' is built in", scene->name);
    g_auto(plan) how = {0};
    bn_hash_text hash;
    if (!bn_file_name_check(name, err) || !plan_for(projects, BN_ITEM_SCENE, scene, &how, err) ||
        !bn_original_add(config->folder, file, &hash, err))
        return false;
    /* Adding twenty textures must not push the earlier exports out. */
    bn_destination to = {BN_ITEM_SCENE, scene->name, .amend = !json_object_get(how.files, name),
                         .after = scene->source};
    bn_json_put(&how.files, name, json_string(hash.text));
    json_auto_t *source = bn_json_with(scene->source, "files", how.files);

    how.order.source = source;
    out->compiled = bn_imports_get(config->imports, &how.order, err);
    bn_holds_release(config->folder->holds, hash.text);
    return enter(projects, &to, out, err);
}

bool bn_intake_restore(bn_projects *projects, const bn_item *item, const char *revision,
                       bn_entered *out, bn_error *err) {
    const bn_projects_config *config = &projects->config;
    g_auto(plan) how = {.order.source = bn_item_revision(item, revision, err)};
    if (!how.order.source || !plan_for(projects, item->kind, item, &how, err) ||
        !(out->compiled = bn_imports_get(config->imports, &how.order, err)) ||
        !bn_library_restore(config->library, item, revision, err) ||
        !bn_library_find_id(config->library, item->kind, item->id, &out->item, err))
        return false;
    bn_library_note_import(config->library, &out->item, out->compiled);
    announce(projects, out);
    return true;
}

/* Leaving. */

static bool remove_scene(bn_projects *projects, const bn_item *item, bn_error *err) {
    g_autoptr(bn_project) project = bn_projects_get(projects, item->id);
    pthread_mutex_lock(&project->lock); /* So that no save brings its folder back. */
    bool ok = bn_library_remove(projects->config.library, item, err);
    pthread_mutex_unlock(&project->lock);
    if (ok) bn_project_announce(project);
    return ok;
}

static bool uses(const json_t *edits, const bn_item *asset) {
    g_autoptr(GArray) named = bn_assets_named_by(edits);
    return bn_assets_have(named, asset->kind, asset->name);
}

static bool add_users(bn_projects *projects, const bn_item *scene, const bn_item *asset,
                      GPtrArray *users, bn_error *err) {
    g_autoptr(bn_project) project = bn_projects_get(projects, scene->id);
    g_auto(bn_design) design = {0};
    if (!bn_project_read(project, &design, err)) return err->kind == BN_ERR_GONE;
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach (design.options, name, entry) {
        if (!uses(entry, asset)) continue;
        g_ptr_array_add(users, json_object_size(design.options) == 1
                                   ? bn_format("the scene '%s'", scene->name)
                                   : bn_format("the option '%s' of '%s'", name, scene->name));
    }
    json_object_foreach (design.setups, name, entry)
        if (uses(json_object_get(entry, "light"), asset))
            g_ptr_array_add(users, bn_format("the set-up '%s' of '%s'", name, scene->name));
    return true;
}

static bool check_unused(bn_projects *projects, const bn_item *asset, bn_error *err) {
    g_autoptr(GArray) scenes = bn_library_list(projects->config.library, BN_ITEM_SCENE);
    g_autoptr(GPtrArray) users = g_ptr_array_new_with_free_func(free);
    for (guint i = 0; i < scenes->len; i++)
        if (!add_users(projects, &g_array_index(scenes, bn_item, i), asset, users, err))
            return false;
    if (!users->len) return true;
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < users->len && i < USERS_IN_ERROR; i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)users->pdata[i]);
    if (users->len > USERS_IN_ERROR)
        g_string_append_printf(list, " and %u more", users->len - USERS_IN_ERROR);
    return bn_refuse(err, BN_ERR_CONFLICT, "'%s' cannot be deleted, since it is used by %s",
                     asset->name, list->str);
}

/* Returns whether that changed anything. */
static bool set_leaving(bn_projects *projects, const bn_item *asset, bool leaving) {
    BN_LOCKED(&projects->lock);
    return leaving ? g_hash_table_add(projects->leaving, bn_strdup(asset->id))
                   : g_hash_table_remove(projects->leaving, asset->id);
}

bool bn_intake_remove(bn_projects *projects, const bn_item *item, bn_error *err) {
    if (item->kind == BN_ITEM_SCENE) return remove_scene(projects, item, err);
    if (!set_leaving(projects, item, true))
        return bn_refuse(err, BN_ERR_CONFLICT, "'%s' is being deleted already", item->name);
    bool ok =
        check_unused(projects, item, err) && bn_library_remove(projects->config.library, item, err);
    set_leaving(projects, item, false);
    return ok;
}
