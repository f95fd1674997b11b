#include "services/gateway/library/item.h"

#include <string.h>

#include "services/gateway/store/hashes.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"

bn_item bn_item_of(bn_item_kind kind, json_t *document) {
    json_t *revisions = json_object_get(document, "revisions");
    return (bn_item){.kind = kind,
                     .id = bn_json_string_at(document, "id"),
                     .name = bn_json_string_at(document, "name"),
                     .revisions = revisions,
                     .source = json_array_get(revisions, 0),
                     .document = json_incref(document)};
}

void bn_item_clear(bn_item *item) {
    json_decref(item->document);
    *item = (bn_item){0};
}

static bool check_further_files(const json_t *revision, bn_error *err) {
    const char *name = NULL;
    json_t *hash = NULL;
    bool ok = true;
    json_object_foreach (json_object_get(revision, "files"), name, hash)
        ok &= bn_file_name_check(name, err) && bn_is_hash(json_string_value(hash));
    size_t index = 0;
    json_array_foreach (json_object_get(revision, "parts"), index, hash)
        ok &= bn_is_hash(json_string_value(hash));
    return ok || bn_fail(err, "a revision's further files are malformed");
}

bool bn_item_check(const json_t *document, bn_error *err) {
    const char *name = bn_json_string_at(document, "name");
    const json_t *revisions = json_object_get(document, "revisions");
    if (!name || !json_array_size(revisions)) return bn_fail(err, "it has no name, or no file");
    for (size_t i = 0; i < json_array_size(revisions); i++) {
        const json_t *revision = json_array_get(revisions, i);
        const json_t *original = json_object_get(revision, "original");
        if (!bn_json_string_at(revision, "id") || !bn_json_string_at(revision, "file") ||
            (original && !bn_is_hash(json_string_value(original))))
            return bn_fail(err, "its revision number %zu names no file", i + 1);
        if (!check_further_files(revision, err)) return false;
    }
    return bn_file_name_check(name, err);
}

bool bn_item_is_builtin(const bn_item *item) { return strcmp(item->id, BN_DEMO) == 0; }

json_t *bn_item_revision(const bn_item *item, const char *id, bn_error *err) {
    for (size_t i = 0; i < json_array_size(item->revisions); i++) {
        json_t *revision = json_array_get(item->revisions, i);
        if (!id || strcmp(id, bn_json_string_at(revision, "id")) == 0) return revision;
    }
    bn_error_raise(err, BN_ERR_MISSING, "'%s' has no revision '%.40s'", item->name, id);
    return NULL;
}

char *bn_item_file(bn_item_kind kind, const char *id, const char *file) {
    return bn_format("%s/%s%s%s", bn_item_kinds[kind].folder, id, file ? "/" : "",
                     file ? file : "");
}

json_t *bn_revision_make(const json_t *source, uint64_t bytes) {
    json_t *revision =
        json_pack("{ss sI sI}", "id", bn_id_random().text, "bytes", (json_int_t)bytes, "added",
                  (json_int_t)bn_clock_s(CLOCK_REALTIME));
    json_object_update_missing(revision, (json_t *)source);
    json_object_del(revision, "amended");
    json_object_del(revision, "import");
    return revision;
}

json_t *bn_item_with_revision(const json_t *document, json_t *revision, size_t earlier) {
    json_auto_t *revisions = json_pack("[O]", revision);
    const json_t *others = json_object_get(document, "revisions");
    for (size_t i = 0; i < json_array_size(others) && json_array_size(revisions) <= earlier; i++) {
        json_t *other = json_array_get(others, i);
        if (!json_equal(json_object_get(other, "id"), json_object_get(revision, "id")))
            json_array_append(revisions, other);
    }
    return bn_json_with(document, "revisions", revisions);
}

json_t *bn_item_with_import(const json_t *document, const bn_compiled *compiled) {
    json_t *summary = NULL;
    if (compiled->manifest) { /* A scene's report may be long, and a list needs little of it. */
        summary = json_pack("{sI}", "triangles", (json_int_t)compiled->manifest->triangles);
    } else {
        summary = bn_json_with(compiled->report, "hash", NULL);
        json_object_del(summary, "size");
    }
    json_t *changed = json_copy((json_t *)document);
    json_object_set_new(changed, "import", json_string(compiled->key.text));
    json_object_set_new(changed, "summary", summary);
    return changed;
}
