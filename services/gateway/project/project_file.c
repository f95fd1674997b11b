#include "services/gateway/project/project_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "services/gateway/edits/edits.h"
#include "services/gateway/project/private.h"
#include "services/gateway/store/document.h"
#include "services/gateway/store/hashes.h"
#include "services/gateway/store/label.h"
#include "services/gateway/store/tar.h"
#include "shared/base/memory.h"

/* {"format", "scene": an item, "design", "assets": {KINDS: [items]}}. */
#define CONTENTS "project.json"

enum { MAX_CONTENTS_BYTES = 64 << 20 };

/* Borrowed: the edits of each option, and the light of each set-up. */
static GPtrArray *all_edits(const bn_design *design) {
    GPtrArray *all = g_ptr_array_new();
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach (design->options, name, entry) g_ptr_array_add(all, entry);
    json_object_foreach (design->setups, name, entry)
        g_ptr_array_add(all, json_object_get(entry, "light"));
    return all;
}

/* Writing. */

static json_t *list_assets(bn_library *library, const bn_design *design) {
    g_autoptr(GPtrArray) documents = all_edits(design);
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    json_t *assets = json_object();
    for (guint i = 0; i < documents->len; i++) {
        g_autoptr(GArray) named = bn_assets_named_by(documents->pdata[i]);
        for (guint k = 0; k < named->len; k++) {
            const bn_asset *asset = &g_array_index(named, bn_asset, k);
            const char *kinds = bn_item_kinds[asset->kind].plural;
            g_auto(bn_item) item = {0};
            if (!bn_library_find(library, asset->kind, asset->name.text, &item, &(bn_error){0}) ||
                !g_hash_table_add(listed, bn_strdup(item.id)))
                continue;
            if (!json_object_get(assets, kinds)) json_object_set_new(assets, kinds, json_array());
            json_array_append_new(
                json_object_get(assets, kinds),
                json_pack("{ss s[O]}", "name", item.name, "revisions", item.source));
        }
    }
    return assets;
}

static bool add_original(const bn_folder *folder, bn_tar *tar, const char *hash, bn_error *err) {
    g_autofree char *name = bn_format(BN_ORIGINALS "/%s", hash);
    g_autofree char *path = bn_folder_path(folder, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return bn_fail_system(err, "read %s", path);
    bool ok = bn_tar_add_file(tar, name, fd, err);
    close(fd);
    return ok;
}

/* The originals that an item's revisions name. */
static void add_hashes_of(GHashTable *hashes, const json_t *item) {
    bn_bytes text = bn_json_print(json_object_get(item, "revisions"));
    bn_hashes_add_from(hashes, text);
    free(text.data);
}

static GHashTable *originals_of(const json_t *contents) {
    GHashTable *hashes = bn_hashes_create();
    add_hashes_of(hashes, json_object_get(contents, "scene"));
    const char *kinds = NULL;
    json_t *items = NULL;
    json_object_foreach (json_object_get(contents, "assets"), kinds, items)
        for (size_t i = 0; i < json_array_size(items); i++)
            add_hashes_of(hashes, json_array_get(items, i));
    return hashes;
}

bool bn_project_file_write(bn_projects *projects, const bn_item *scene, int fd, bn_error *err) {
    if (bn_item_is_builtin(scene))
        return bn_refuse(err, BN_ERR_CONFLICT, "the demo is built in: download its edits instead");
    g_autoptr(bn_project) project = bn_projects_get(projects, scene->id);
    g_auto(bn_design) design = {0};
    if (!bn_project_read(project, &design, err)) return false;
    json_auto_t *contents =
        json_pack("{si s{ss sO} so so}", "format", BN_DATA_FORMAT, "scene", "name", scene->name,
                  "revisions", scene->revisions, "design", bn_design_json(&design), "assets",
                  list_assets(projects->config.library, &design));
    bn_tar *tar = bn_tar_create(fd, err);
    if (!tar) return false;
    bn_bytes text = bn_json_print(contents);
    bool ok = bn_tar_add_bytes(tar, CONTENTS, text, err);
    free(text.data);
    g_autoptr(GHashTable) hashes = originals_of(contents);
    GHashTableIter each;
    g_hash_table_iter_init(&each, hashes);
    for (gpointer hash; ok && g_hash_table_iter_next(&each, &hash, NULL);)
        ok = add_original(projects->config.folder, tar, hash, err);
    return bn_tar_finish(tar, ok, err);
}

/* Reading. */

typedef struct {
    bn_projects *projects;
    const bn_arrival *arrival;
    json_t *contents;
    GHashTable *originals; /* Each is held. */
    GArray *assets;        /* Of bn_asset, under their names in the file. */
} reading;

static bool read_original(reading *self, bn_tar *tar, bn_error *err) {
    const bn_folder *folder = self->projects->config.folder;
    bn_spool *spool = bn_spool_create(folder->incoming, err);
    bn_hash_text hash;
    bool ok = spool && bn_tar_copy_entry(tar, spool->fd, err) &&
              bn_original_add(folder, spool, &hash, err);
    if (ok && !g_hash_table_add(self->originals, bn_strdup(hash.text)))
        bn_holds_release(folder->holds, hash.text);
    bn_spool_destroy(spool);
    return ok;
}

static bool read_entry(bn_tar *tar, const char *name, uint64_t size, void *context, bn_error *err) {
    reading *self = context;
    /* A sparse entry may claim any size. */
    if (size > self->arrival->file->size) return bn_fail(err, "it is cut short");
    if (self->contents) return read_original(self, tar, err);
    bn_bytes text;
    if (strcmp(name, CONTENTS) != 0 || size > MAX_CONTENTS_BYTES)
        return bn_fail(err, "it is an archive of another kind");
    if (!bn_tar_load_entry(tar, size, &text, err)) return false;
    self->contents = bn_json_parse_object(text.data, text.size, err);
    free(text.data);
    return self->contents;
}

static bool check_item(const reading *self, const json_t *item, bn_error *err) {
    if (!bn_item_check(item, err)) return false;
    size_t index = 0;
    json_t *revision = NULL;
    json_array_foreach (json_object_get(item, "revisions"), index, revision)
        if (!json_object_get(revision, "original") || json_object_get(revision, "borrowed"))
            return bn_fail(err, "a revision has no file");
    g_autoptr(GHashTable) named = bn_hashes_create();
    add_hashes_of(named, item);
    GHashTableIter each;
    g_hash_table_iter_init(&each, named);
    for (gpointer hash; g_hash_table_iter_next(&each, &hash, NULL);)
        if (!g_hash_table_contains(self->originals, hash))
            return bn_fail(err, "a file of '%s' is missing from it, or damaged",
                           bn_json_string_at(item, "name"));
    return true;
}

static bool unpack(reading *self, bn_error *err) {
    int fd = open(self->arrival->file->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return bn_fail_system(err, "read the upload");
    bool ok = bn_tar_read(fd, read_entry, self, err);
    close(fd);
    if (!ok) return false;
    if (bn_json_number_at(self->contents, "format") > BN_DATA_FORMAT)
        return bn_fail(err, "it was written by a newer Bounce");
    return check_item(self, json_object_get(self->contents, "scene"), err) &&
           bn_design_check(json_object_get(self->contents, "design"), err);
}

static bool compile_assets(reading *self, bn_error *err) {
    const json_t *all = json_object_get(self->contents, "assets");
    for (bn_item_kind kind = BN_ITEM_SCENE + 1; kind < BN_ITEM_KINDS; kind++) {
        size_t index = 0;
        json_t *document = NULL;
        json_array_foreach (json_object_get(all, bn_item_kinds[kind].plural), index, document) {
            if (!check_item(self, document, err)) return false;
            g_auto(bn_item) item = bn_item_of(kind, document);
            bn_import_order order = {kind, item.source, .cancel = self->arrival->decided};
            bn_asset asset = {kind, bn_name_of(item.name),
                              .compiled =
                                  bn_imports_get(self->projects->config.imports, &order, err)};
            if (!asset.compiled) return false;
            g_array_append_val(self->assets, asset);
        }
    }
    return true;
}

/* Gives the library's item for the asset: one that has its very file, or else a new one. */
static bool enter_asset(bn_library *library, const bn_asset *asset, bn_item *out, bn_error *err) {
    const json_t *original = json_object_get(asset->compiled->source, "original");
    g_autoptr(GArray) items = bn_library_list(library, asset->kind);
    for (guint i = 0; i < items->len; i++) {
        const bn_item *item = &g_array_index(items, bn_item, i);
        if (!json_equal(original, json_object_get(item->source, "original")) ||
            (out->document && strcmp(item->name, asset->name.text) != 0))
            continue;
        bn_item_clear(out);
        *out = bn_item_of(item->kind, item->document);
    }
    bn_destination to = {asset->kind, asset->name.text, BN_EXISTING_KEEP_BOTH};
    return out->document || bn_library_add(library, &to, asset->compiled, out, err);
}

typedef struct {
    const GArray *named;     /* Of bn_asset. */
    const json_t *new_names; /* By key_of. */
    GHashTable *by_address;  /* From a name, where it lies in the edits, to the new one. */
} renaming;

static char *key_of(const bn_asset *asset) {
    return bn_format("%s/%s", bn_item_kinds[asset->kind].plural, asset->name.text);
}

static void note_use(void *context, bn_edits_file_kind use, const char *name) {
    const renaming *self = context;
    for (guint i = 0; i < self->named->len; i++) {
        const bn_asset *asset = &g_array_index(self->named, bn_asset, i);
        if (asset->use != use || strcmp(asset->name.text, name) != 0) continue;
        g_autofree char *key = key_of(asset);
        g_hash_table_insert(self->by_address, (char *)name, json_object_get(self->new_names, key));
    }
}

static void rename_within(json_t *object, GHashTable *by_address) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value) {
        json_t *name = g_hash_table_lookup(by_address, json_string_value(value));
        if (name)
            json_object_set(object, key, name);
        else
            rename_within(value, by_address);
    }
}

/* It goes by address, since only the edits know which of their strings name files. */
static void rename_assets(json_t *edits, const json_t *new_names) {
    g_autoptr(GArray) named = bn_assets_named_by(edits);
    g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL);
    bn_edits_each_file(edits, note_use, &(renaming){named, new_names, by_address});
    rename_within(edits, by_address);
}

static bool enter_assets(reading *self, bn_design *design, bn_error *err) {
    json_auto_t *new_names = json_object();
    for (guint i = 0; i < self->assets->len; i++) {
        const bn_asset *asset = &g_array_index(self->assets, bn_asset, i);
        g_auto(bn_item) item = {0};
        if (!enter_asset(self->projects->config.library, asset, &item, err)) return false;
        g_autofree char *key = key_of(asset);
        if (strcmp(item.name, asset->name.text) != 0)
            json_object_set_new(new_names, key, json_string(item.name));
    }
    if (!json_object_size(new_names)) return true;
    g_autoptr(GPtrArray) documents = all_edits(design);
    for (guint i = 0; i < documents->len; i++) rename_assets(documents->pdata[i], new_names);
    json_object_clear(design->histories); /* Its steps would name other people's files. */
    return true;
}

static bool enter(reading *self, bn_entered *out, bn_error *err) {
    const bn_projects_config *config = &self->projects->config;
    atomic_bool *decided = self->arrival->decided;
    const json_t *scene = json_object_get(self->contents, "scene");
    json_auto_t *document =
        json_pack("{ss sO sO}", "id", bn_id_random().text, "name", json_object_get(scene, "name"),
                  "revisions", json_object_get(scene, "revisions"));
    g_auto(bn_item) item = bn_item_of(BN_ITEM_SCENE, document);
    g_auto(bn_design) design = bn_design_read(json_object_get(self->contents, "design"));
    out->compiled = bn_model_compile(config->imports, item.source,
                                     json_object_get(design.options, BN_MAIN_OPTION), decided, err);
    if (!out->compiled || !compile_assets(self, err)) return false;
    if (decided && atomic_exchange(decided, true))
        return bn_refuse(err, BN_ERR_CONFLICT, "the upload was cancelled");
    if (!enter_assets(self, &design, err)) return false;
    g_autofree char *file = bn_item_file(BN_ITEM_SCENE, item.id, BN_DESIGN_FILE);
    json_auto_t *stored = bn_design_json(&design);
    if (!bn_document_save(config->folder, file, stored, err) ||
        !bn_library_insert(config->library, &item, &out->item, err))
        return false;
    out->project = bn_projects_get(self->projects, item.id);
    return true;
}

bool bn_project_file_read(bn_projects *projects, const bn_arrival *arrival, bn_entered *out,
                          bn_error *err) {
    g_autoptr(GHashTable) originals = bn_hashes_create();
    json_auto_t *none = json_object();
    g_autoptr(GArray) assets = bn_assets_named_by(none);
    reading self = {projects, arrival, .originals = originals, .assets = assets};
    bool ok = unpack(&self, err) && enter(&self, out, err);
    if (!ok && err->kind == BN_ERR_INVALID)
        bn_error_raise(err, BN_ERR_NOT_IMPORTED, "'%s' cannot be opened as a project: %s",
                       arrival->to.name, err->text);
    GHashTableIter each;
    g_hash_table_iter_init(&each, originals);
    for (gpointer hash; g_hash_table_iter_next(&each, &hash, NULL);)
        bn_holds_release(projects->config.folder->holds, hash);
    json_decref(self.contents);
    return ok;
}
