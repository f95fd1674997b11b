#include "services/gateway/library/library.h"

#include <stdlib.h>
#include <string.h>

#include "services/gateway/base/locked.h"
#include "services/gateway/store/document.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"

typedef struct {
    GHashTable *by_id;   /* Of documents. */
    GHashTable *by_name; /* The same documents, borrowed. */
    GPtrArray *unread;   /* Ids. */
} item_index;

struct bn_library {
    const bn_folder *folder;
    uint32_t earlier;
    pthread_mutex_t changing; /* From reading an item until its successor is in the index. */
    pthread_mutex_t lock;     /* For the index. Who holds `changing` may read it without. */
    item_index kinds[BN_ITEM_KINDS];
    atomic_uint_fast64_t version;
};

static void release_document(void *document) { json_decref(document); }

/* A NULL document removes the item. */
static void set_in_index(bn_library *library, bn_item_kind kind, const char *id, json_t *document) {
    item_index *index = &library->kinds[kind];
    BN_LOCKED(&library->lock);
    const json_t *old = g_hash_table_lookup(index->by_id, id);
    if (old) g_hash_table_remove(index->by_name, bn_json_string_at(old, "name"));
    g_hash_table_remove(index->by_id, id);
    library->version++;
    if (!document) return;
    g_hash_table_insert(index->by_id, bn_strdup(id), json_incref(document));
    g_hash_table_insert(index->by_name, (char *)bn_json_string_at(document, "name"), document);
}

static bool store(bn_library *library, bn_item_kind kind, json_t *document, bn_error *err) {
    const char *id = bn_json_string_at(document, "id");
    g_autofree char *file = bn_item_file(kind, id, BN_ITEM_FILE);
    if (!bn_document_save(library->folder, file, document, err)) return false;
    set_in_index(library, kind, id, document);
    return true;
}

/* A copy with this id, and with its name numbered if another item has that. */
static json_t *as_newcomer(const item_index *index, const char *id, const json_t *document) {
    const char *wanted = bn_json_string_at(document, "name");
    bn_name name = bn_name_of(wanted);
    for (unsigned number = 2; g_hash_table_contains(index->by_name, name.text); number++)
        name = bn_name_numbered(wanted, number);
    json_t *copy = json_pack("{ss ss}", "id", id, "name", name.text);
    json_object_update_missing(copy, (json_t *)document);
    return copy;
}

/* Loading. */

/* False if it should be tried again. */
static bool load_item(bn_library *library, bn_item_kind kind, const char *id, bn_error *err) {
    g_autofree char *file = bn_item_file(kind, id, BN_ITEM_FILE);
    json_auto_t *stored = bn_document_read(library->folder, file, bn_item_check, err);
    if (!stored && err->kind == BN_ERR_INVALID) bn_log("%s; it is left as it is", err->text);
    if (!stored) return err->kind != BN_ERR_UNAVAILABLE;
    json_auto_t *document = as_newcomer(&library->kinds[kind], id, stored);
    set_in_index(library, kind, id, document);
    return true;
}

static bool load_kind(bn_library *library, bn_item_kind kind, bn_error *err) {
    g_autoptr(GPtrArray) ids = bn_folder_names(library->folder, bn_item_kinds[kind].folder, err);
    for (guint i = 0; ids && i < ids->len; i++) {
        const char *id = ids->pdata[i];
        bn_error cause;
        bool is_id = strlen(id) <= BN_ID_DIGITS && g_str_is_ascii(id);
        if (!is_id || load_item(library, kind, id, &cause)) continue;
        bn_log("%s; it will be tried again", cause.text);
        g_ptr_array_add(library->kinds[kind].unread, bn_strdup(id));
    }
    return ids;
}

bn_library *bn_library_open(const bn_folder *folder, uint32_t earlier, bn_error *err) {
    bn_library *library = bn_alloc(1, sizeof *library);
    *library = (bn_library){folder, earlier, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
    bool ok = true;
    for (bn_item_kind kind = 0; kind < BN_ITEM_KINDS; kind++) {
        library->kinds[kind] = (item_index){
            g_hash_table_new_full(g_str_hash, g_str_equal, free, release_document),
            g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new_with_free_func(free)};
        ok = ok && load_kind(library, kind, err);
    }
    json_auto_t *demo = json_pack("{ss ss s[{ss ss}]}", "id", BN_DEMO, "name", BN_DEMO, "revisions",
                                  "id", BN_DEMO, "file", BN_DEMO);
    if (!g_hash_table_contains(library->kinds[BN_ITEM_SCENE].by_id, BN_DEMO))
        set_in_index(library, BN_ITEM_SCENE, BN_DEMO, demo);
    if (ok) return library;
    bn_library_destroy(library);
    return NULL;
}

void bn_library_retry(bn_library *library) {
    BN_LOCKED(&library->changing);
    for (bn_item_kind kind = 0; kind < BN_ITEM_KINDS; kind++) {
        item_index *index = &library->kinds[kind];
        for (guint i = index->unread->len; i-- > 0;) {
            const char *id = index->unread->pdata[i];
            if (!g_hash_table_contains(index->by_id, id) &&
                !load_item(library, kind, id, &(bn_error){0}))
                continue;
            pthread_mutex_lock(&library->lock);
            g_ptr_array_remove_index(index->unread, i);
            pthread_mutex_unlock(&library->lock);
        }
    }
}

void bn_library_destroy(bn_library *library) {
    if (!library) return;
    for (item_index *index = library->kinds; index < library->kinds + BN_ITEM_KINDS; index++) {
        g_hash_table_destroy(index->by_name);
        g_hash_table_destroy(index->by_id);
        g_ptr_array_unref(index->unread);
    }
    free(library);
}

/* Reading. */

uint64_t bn_library_version(bn_library *library) { return library->version; }
void bn_library_note_change(bn_library *library) { library->version++; }

bool bn_library_find(bn_library *library, bn_item_kind kind, const char *name, bn_item *out,
                     bn_error *err) {
    if (!bn_file_name_check(name, err)) return false;
    BN_LOCKED(&library->lock);
    json_t *document = g_hash_table_lookup(library->kinds[kind].by_name, name);
    if (document) *out = bn_item_of(kind, document);
    return document ||
           bn_refuse(err, BN_ERR_MISSING, "the library has no %s called '%s': upload it first",
                     bn_item_kinds[kind].noun, name);
}

bool bn_library_find_id(bn_library *library, bn_item_kind kind, const char *id, bn_item *out,
                        bn_error *err) {
    BN_LOCKED(&library->lock);
    json_t *document = g_hash_table_lookup(library->kinds[kind].by_id, id);
    if (document) *out = bn_item_of(kind, document);
    if (!document &&
        g_ptr_array_find_with_equal_func(library->kinds[kind].unread, id, g_str_equal, NULL))
        return bn_refuse(err, BN_ERR_UNAVAILABLE, "that %s cannot be read just now: see the log",
                         bn_item_kinds[kind].noun);
    return document || bn_refuse(err, BN_ERR_MISSING, "that %s is no longer in the library",
                                 bn_item_kinds[kind].noun);
}

static int compare_items(const void *first, const void *second, void *keys) {
    const bn_item *a = first, *b = second;
    int order = bn_item_is_builtin(b) - bn_item_is_builtin(a);
    if (!order) order = strcmp(g_hash_table_lookup(keys, a->id), g_hash_table_lookup(keys, b->id));
    return order ? order : strcmp(a->name, b->name);
}

static void clear_item(void *item) { bn_item_clear(item); }

static GArray *all_items(bn_library *library, bn_item_kind kind) {
    GArray *items = g_array_new(false, false, sizeof(bn_item));
    g_array_set_clear_func(items, clear_item);
    BN_LOCKED(&library->lock);
    GHashTableIter each;
    g_hash_table_iter_init(&each, library->kinds[kind].by_id);
    for (gpointer document; g_hash_table_iter_next(&each, NULL, &document);) {
        bn_item item = bn_item_of(kind, document);
        g_array_append_val(items, item);
    }
    return items;
}

GArray *bn_library_list(bn_library *library, bn_item_kind kind) {
    GArray *items = all_items(library, kind);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(NULL, NULL, NULL, free);
    for (guint i = 0; i < items->len; i++) {
        const bn_item *item = &g_array_index(items, bn_item, i);
        g_hash_table_insert(keys, (char *)item->id, bn_name_sort_key(item->name));
    }
    g_array_sort_with_data(items, compare_items, keys);
    return items;
}

/* Changing. */

/* A path need not be UTF-8. */
static json_t *path_json(const char *path) {
    g_autofree char *escaped = g_uri_escape_string(path, "/", true);
    return json_string(escaped);
}

static void find_path(bn_library *library, const bn_destination *to, bn_item *out) {
    json_auto_t *path = path_json(to->path);
    g_autoptr(GArray) items = all_items(library, to->kind);
    for (guint i = 0; i < items->len && !out->document; i++) {
        json_t *document = g_array_index(items, bn_item, i).document;
        if (json_equal(path, json_object_get(document, "path")))
            *out = bn_item_of(to->kind, document);
    }
}

bool bn_library_check(bn_library *library, const bn_destination *to, bn_item *replaced,
                      bn_error *err) {
    if (!bn_file_name_check(to->name, err)) return false;
    if (to->path && !to->after) {
        find_path(library, to, replaced);
        return true;
    }
    if (!to->after && !strchr(to->name, '.'))
        return bn_fail(err, "the name '%s' must end in the file's extension, such as .glb",
                       to->name);
    if (to->existing == BN_EXISTING_KEEP_BOTH ||
        !bn_library_find(library, to->kind, to->name, replaced, err))
        return true;
    return to->existing == BN_EXISTING_REPLACE ||
           bn_refuse(err, BN_ERR_CONFLICT, "the library already has '%s': replace it, or keep both",
                     to->name);
}

static bool has_same_file(const bn_item *item, const json_t *source) {
    return json_equal(json_object_get(item->source, "original"),
                      json_object_get(source, "original")) &&
           bn_json_same(json_object_get(item->source, "files"), json_object_get(source, "files"));
}

/* The document of `item`, which may be zeroed, once the source is its current revision. */
static json_t *with_source(bn_library *library, const bn_destination *to, const bn_item *item,
                           const json_t *source) {
    if (item->document && has_same_file(item, source)) return json_copy(item->document);
    json_auto_t *revision = bn_revision_make(
        source, bn_original_size(library->folder, bn_json_string_at(source, "original")));
    if (to->amend) json_object_set_new(revision, "amended", json_true());
    json_auto_t *document = json_copy(item->document);
    if (!document) {
        json_auto_t *named = json_pack("{ss}", "name", to->name);
        document = as_newcomer(&library->kinds[to->kind], bn_id_random().text, named);
    } else if (to->amend && json_object_get(item->source, "amended")) {
        json_t *earlier = json_copy(item->revisions);
        json_array_remove(earlier, 0);
        json_object_set_new(document, "revisions", earlier);
    }
    return bn_item_with_revision(document, revision, library->earlier);
}

bool bn_library_add(bn_library *library, const bn_destination *to, const bn_compiled *compiled,
                    bn_item *out, bn_error *err) {
    BN_LOCKED(&library->changing);
    g_auto(bn_item) old = {0};
    if (!bn_library_check(library, to, &old, err)) return false;
    if (to->after && !json_equal(to->after, old.source))
        return bn_refuse(err, BN_ERR_CONFLICT, "'%s' has changed meanwhile: try again", to->name);

    json_auto_t *revised = with_source(library, to, &old, compiled->source);
    if (to->path) json_object_set_new(revised, "path", path_json(to->path));
    json_auto_t *document = bn_item_with_import(revised, compiled);
    if (!json_equal(document, old.document) && !store(library, to->kind, document, err))
        return false;
    *out = bn_item_of(to->kind, document);
    return true;
}

bool bn_library_insert(bn_library *library, const bn_item *item, bn_item *out, bn_error *err) {
    BN_LOCKED(&library->changing);
    json_auto_t *document = as_newcomer(&library->kinds[item->kind], item->id, item->document);
    if (!store(library, item->kind, document, err)) return false;
    *out = bn_item_of(item->kind, document);
    return true;
}

bool bn_library_restore(bn_library *library, const bn_item *item, const char *revision,
                        bn_error *err) {
    BN_LOCKED(&library->changing);
    g_auto(bn_item) now = {0};
    if (!bn_library_find_id(library, item->kind, item->id, &now, err)) return false;
    json_t *chosen = bn_item_revision(&now, revision, err);
    if (!chosen) return false;
    json_auto_t *document = bn_item_with_revision(now.document, chosen, SIZE_MAX);
    return store(library, item->kind, document, err);
}

void bn_library_note_import(bn_library *library, const bn_item *item, const bn_compiled *compiled) {
    if (g_strcmp0(bn_json_string_at(item->document, "import"), compiled->key.text) == 0) return;
    BN_LOCKED(&library->changing);
    g_auto(bn_item) now = {0};
    bn_error ignored;
    if (!bn_library_find_id(library, item->kind, item->id, &now, &ignored) ||
        !json_equal(now.source, item->source))
        return;
    json_auto_t *document = bn_item_with_import(now.document, compiled);
    store(library, item->kind, document, &ignored);
}

bool bn_library_remove(bn_library *library, const bn_item *item, bn_error *err) {
    if (bn_item_is_builtin(item))
        return bn_refuse(err, BN_ERR_CONFLICT, "the demo is built in, and cannot be deleted");
    BN_LOCKED(&library->changing);
    g_autofree char *files = bn_item_file(item->kind, item->id, NULL);
    if (!bn_folder_remove(library->folder, files, err)) return false;
    set_in_index(library, item->kind, item->id, NULL);
    return true;
}
