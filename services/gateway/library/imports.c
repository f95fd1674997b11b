#include "services/gateway/library/imports.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "services/gateway/base/locked.h"
#include "services/gateway/library/importer.h"
#include "services/gateway/store/collector.h"
#include "services/gateway/store/document.h"
#include "services/gateway/store/hashes.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/version.h"
#include "shared/scene/scene.h"

/* The importer trusts the blobs that it finds. Opening its result removes a damaged manifest, and
 * the next time the damaged blobs that this names. */
enum { ATTEMPTS = 3, MAX_VERIFIED = 100000 };

/* Renderers may still be fetching a scene that has just been replaced. */
enum { BLOBS_LINGER_S = 15 };

struct bn_imports {
    bn_imports_config config;
    pthread_mutex_t turn; /* From starting the importer until its blobs are recorded. */

    pthread_mutex_t verifying;
    GHashTable *verified; /* Blobs whose hashes this run has checked. */

    pthread_mutex_t lock;
    GHashTable *by_key; /* What is in use. */
    GPtrArray *held;    /* The same, and what was distrusted while in use. */
};

bn_imports *bn_imports_create(const bn_imports_config *config) {
    bn_imports *imports = bn_alloc(1, sizeof *imports);
    *imports = (bn_imports){.config = *config,
                            .turn = PTHREAD_MUTEX_INITIALIZER,
                            .verifying = PTHREAD_MUTEX_INITIALIZER,
                            .verified = bn_hashes_create(),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .by_key = g_hash_table_new(g_str_hash, g_str_equal),
                            .held = g_ptr_array_new()};
    return imports;
}

void bn_imports_destroy(bn_imports *imports) {
    if (!imports) return;
    bn_imports_prune(imports);
    g_hash_table_destroy(imports->verified);
    g_hash_table_destroy(imports->by_key);
    g_ptr_array_unref(imports->held);
    free(imports);
}

/* What is in memory. */

static void change_holds(const bn_imports *imports, const char *key, const json_t *source,
                         void (*change)(bn_holds *holds, const char *hash)) {
    bn_holds *holds = imports->config.folder->holds;
    const json_t *parts = json_object_get(source, "parts");
    change(holds, key);
    change(holds, bn_json_string_at(source, "original"));
    for (size_t i = 0; i < json_array_size(parts); i++)
        change(holds, json_string_value(json_array_get(parts, i)));
    const char *name = NULL;
    json_t *hash = NULL;
    json_object_foreach (json_object_get(source, "files"), name, hash)
        change(holds, json_string_value(hash));
}

static bn_compiled *find_in_memory(bn_imports *imports, const bn_hash_text *key) {
    BN_LOCKED(&imports->lock);
    return bn_compiled_retain(g_hash_table_lookup(imports->by_key, key->text));
}

static void remember(bn_imports *imports, bn_compiled *compiled) {
    change_holds(imports, compiled->key.text, compiled->source, bn_holds_take);
    BN_LOCKED(&imports->lock);
    g_hash_table_replace(imports->by_key, compiled->key.text, compiled);
    g_ptr_array_add(imports->held, bn_compiled_retain(compiled));
}

static void forget(bn_imports *imports, const bn_compiled *compiled) {
    if (g_hash_table_lookup(imports->by_key, compiled->key.text) == compiled)
        g_hash_table_remove(imports->by_key, compiled->key.text);
}

void bn_imports_prune(bn_imports *imports) {
    BN_LOCKED(&imports->lock);
    for (guint i = imports->held->len; i-- > 0;) {
        bn_compiled *compiled = imports->held->pdata[i];
        if (compiled->references > 1) continue;
        forget(imports, compiled);
        bn_holds_lease(imports->config.folder->holds, compiled->key.text, BLOBS_LINGER_S);
        change_holds(imports, compiled->key.text, compiled->source, bn_holds_release);
        bn_compiled_release(g_ptr_array_remove_index_fast(imports->held, i));
    }
}

void bn_imports_distrust(bn_imports *imports, const bn_compiled *compiled) {
    if (!compiled) return;
    BN_LOCKED(&imports->verifying);
    g_hash_table_remove_all(imports->verified);
    pthread_mutex_lock(&imports->lock);
    forget(imports, compiled);
    pthread_mutex_unlock(&imports->lock);
}

/* What is in the cache. */

/* The importer's command line, as far as it decides the result. */
static GPtrArray *recipe_of(const bn_imports *imports, const bn_import_order *order) {
    const char *const own[] = {bn_item_kinds[order->kind].import_flag, NULL};
    GPtrArray *words = g_ptr_array_new_with_free_func(free);
    g_ptr_array_add(words, bn_strdup("bounce-import"));
    for (const char *const *flag = order->flags ? order->flags : own; *flag; flag++)
        g_ptr_array_add(words, bn_strdup(*flag));
    if (imports->config.memory_mb)
        g_ptr_array_add(words, bn_format("--memory-mb=%u", imports->config.memory_mb));
    return words;
}

/* Differs whenever the result could. */
static bn_hash_text key_of(const bn_imports *imports, const bn_import_order *order) {
    const char *original = bn_json_string_at(order->source, "original");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, BN_VERSION "\n%d\n%s\n%s", BN_SCENE_FORMAT, original ? original : "",
                    bn_json_string_at(order->source, "file"));
    g_autoptr(GPtrArray) recipe = recipe_of(imports, order);
    for (guint i = 0; i < recipe->len; i++)
        g_string_append_printf(text, "\n%s", (const char *)recipe->pdata[i]);
    const char *name = NULL;
    json_t *hash = NULL;
    json_object_foreach (json_object_get(order->source, "files"), name, hash)
        g_string_append_printf(text, "\n%s/%s", name, json_string_value(hash));
    return bn_hash_text_of(text->str, text->len);
}

static bn_compiled *open_report(bn_imports *imports, const bn_import_order *order, json_t *report,
                                bn_error *err) {
    BN_LOCKED(&imports->verifying);
    if (g_hash_table_size(imports->verified) > MAX_VERIFIED)
        g_hash_table_remove_all(imports->verified);
    bn_compiled *compiled = bn_compiled_open(imports->config.folder->cache, report,
                                             order->kind == BN_ITEM_SCENE, imports->verified, err);
    if (!compiled) return NULL;
    compiled->key = key_of(imports, order);
    compiled->source = bn_json_with(order->source, "parts", json_object_get(report, "parts"));
    return compiled;
}

static bn_compiled *find_in_cache(bn_imports *imports, const bn_import_order *order,
                                  const bn_hash_text *key) {
    g_autofree char *name = bn_format(BN_IMPORTS "/%s", key->text);
    bn_error ignored;
    json_auto_t *record = bn_document_read(imports->config.folder, name, NULL, &ignored);
    bn_compiled *compiled =
        open_report(imports, order, json_object_get(record, "report"), &ignored);
    if (compiled) remember(imports, compiled);
    return compiled;
}

/* Needs the turn. */
static bn_compiled *record(bn_imports *imports, const bn_import_order *order, json_t *report,
                           bn_error *err) {
    g_autoptr(bn_compiled) compiled = open_report(imports, order, report, err);
    if (!compiled) {
        err->kind = BN_ERR_UNAVAILABLE;
        return NULL;
    }
    json_auto_t *json =
        json_pack("{sO so}", "report", report, "blobs", bn_compiled_blobs(compiled));
    g_autofree char *name = bn_format(BN_IMPORTS "/%s", compiled->key.text);
    bn_bytes text = bn_json_print(json);
    bn_holds_take(imports->config.folder->holds, compiled->key.text);
    bool ok = bn_folder_write(imports->config.folder, name, text.data, text.size, err);
    if (ok) remember(imports, compiled);
    bn_holds_release(imports->config.folder->holds, compiled->key.text);
    free(text.data);
    return ok ? g_steal_pointer(&compiled) : NULL;
}

/* Importing. */

static bool await_turn(bn_imports *imports, const bn_import_order *order, bn_error *err) {
    while (!bn_is_interrupted((bn_interruption){imports->config.stop_fd, order->cancel}, err)) {
        gint64 until_us = g_get_real_time() + 1000 * BN_INTERRUPTION_MS;
        struct timespec until = {until_us / G_USEC_PER_SEC, 1000 * (until_us % G_USEC_PER_SEC)};
        if (pthread_mutex_timedlock(&imports->turn, &until) == 0) return true;
    }
    return false;
}

/* Fills a new folder with the added files, under their names. */
static bool lay_out_files(const bn_folder *folder, json_t *files, const char *path, bn_error *err) {
    const char *name = NULL;
    json_t *hash = NULL;
    if (!bn_folder_create(path, err)) return false;
    json_object_foreach (files, name, hash) {
        g_autofree char *original = bn_original_path(folder, json_string_value(hash));
        g_autofree char *twin = bn_format("%s/%s", path, name);
        if (!bn_spool_twin(original, twin, err)) return false;
    }
    return true;
}

/* Needs the turn. */
static json_t *run_importer(const bn_imports *imports, const bn_import_order *order,
                            const char *path, const char *const *extra, bn_error *err) {
    const bn_imports_config *config = &imports->config;
    if (!bn_folder_create(config->folder->cache, err)) return NULL;
    g_autoptr(GPtrArray) argv = recipe_of(imports, order);
    g_ptr_array_add(argv, bn_format("--store=%s", config->folder->cache));
    if (config->temporary) g_ptr_array_add(argv, bn_strdup("--temporary"));
    json_t *files = json_object_get(order->source, "files");
    g_autofree char *added = bn_spool_path(config->folder->incoming);
    if (files) g_ptr_array_add(argv, bn_format("--files=%s", added));
    for (; extra && *extra; extra++) g_ptr_array_add(argv, bn_strdup(*extra));
    g_ptr_array_add(argv, bn_strdup("--"));
    g_ptr_array_add(argv, bn_strdup(path));
    g_ptr_array_add(argv, NULL);
    json_t *report = NULL;
    if (!files || lay_out_files(config->folder, files, added, err))
        report = bn_importer_run((const char *const *)argv->pdata,
                                 (bn_interruption){config->stop_fd, order->cancel}, err);
    if (files) bn_path_remove(added);
    return report;
}

static json_t *import_source(const bn_imports *imports, const bn_import_order *order,
                             bn_error *err) {
    const char *file = bn_json_string_at(order->source, "file");
    const char *original = bn_json_string_at(order->source, "original");
    const char *borrowed = imports->config.borrowed_path;
    if (borrowed && json_object_get(order->source, "borrowed"))
        return run_importer(imports, order, borrowed, NULL, err);
    if (!original) return run_importer(imports, order, file, NULL, err);
    g_autofree char *path = bn_original_path(imports->config.folder, original);
    g_autofree char *name = bn_format("--name=%s", file);
    g_autofree char *parts = bn_format("--parts=%s/" BN_ORIGINALS, imports->config.folder->path);
    return run_importer(imports, order, path, (const char *[]){name, parts, "--isolated", NULL},
                        err);
}

static bn_compiled *import_in_turn(bn_imports *imports, const bn_import_order *order,
                                   const bn_hash_text *key, bn_error *err) {
    if (!await_turn(imports, order, err)) return NULL;
    bn_compiled *compiled = find_in_memory(imports, key); /* Another may have asked first. */
    for (int attempt = 0; attempt < ATTEMPTS && !compiled; attempt++) {
        json_auto_t *report = import_source(imports, order, err);
        if (!report) break;
        compiled = record(imports, order, report, err);
    }
    pthread_mutex_unlock(&imports->turn);
    return compiled;
}

bn_compiled *bn_imports_get(bn_imports *imports, const bn_import_order *order, bn_error *err) {
    bn_hash_text key = key_of(imports, order);
    bn_compiled *compiled = find_in_memory(imports, &key);
    if (compiled) return compiled;
    change_holds(imports, key.text, order->source, bn_holds_take);
    compiled = find_in_cache(imports, order, &key);
    if (!compiled) compiled = import_in_turn(imports, order, &key, err);
    change_holds(imports, key.text, order->source, bn_holds_release);
    return compiled;
}

/* Returns the source, whose original the caller then holds. */
static json_t *store_original(const bn_folder *folder, const char *path, const json_t *named,
                              bn_error *err) {
    bn_spool *copy = bn_spool_create(folder->incoming, err);
    bn_hash_text hash;
    json_t *source = NULL;
    if (copy && bn_spool_append_file(copy, path, 0, err) &&
        bn_original_add(folder, copy, &hash, err))
        source = json_pack("{ss}", "original", hash.text);
    if (source) json_object_update_missing(source, (json_t *)named);
    bn_spool_destroy(copy);
    return source;
}

bn_compiled *bn_imports_bundle(bn_imports *imports, const bn_import_order *order, const char *path,
                               bn_error *err) {
    const bn_folder *folder = imports->config.folder;
    if (!bn_folder_create(folder->incoming, err) || !await_turn(imports, order, err)) return NULL;
    g_autofree char *bundle = bn_spool_path(folder->incoming);
    g_autofree char *flag = bn_format("--bundle=%s", bundle);
    json_auto_t *report = run_importer(imports, order, path, (const char *[]){flag, NULL}, err);
    const char *whole = access(bundle, F_OK) == 0 ? bundle : path;
    json_auto_t *source = report ? store_original(folder, whole, order->source, err) : NULL;
    unlink(bundle);
    bn_import_order stored = *order;
    stored.source = source;
    bn_compiled *compiled = source ? record(imports, &stored, report, err) : NULL;
    pthread_mutex_unlock(&imports->turn);
    if (source && !compiled) compiled = bn_imports_get(imports, &stored, err);
    bn_holds_release(folder->holds, bn_json_string_at(source, "original"));
    return compiled;
}

void bn_imports_collect(bn_imports *imports) {
    const bn_folder *folder = imports->config.folder;
    if (!bn_holds_begin_collection(folder->holds)) return;
    bn_error err;
    bool ok = bn_collect_originals_and_imports(folder, &err);
    if (ok && pthread_mutex_trylock(&imports->turn) == 0) {
        ok = bn_collect_blobs(folder, &err);
        pthread_mutex_unlock(&imports->turn);
    } else if (ok) {
        bn_holds_note_garbage(folder->holds);
    }
    if (!ok) bn_log("unused files are kept for now: %s", err.text);
}
