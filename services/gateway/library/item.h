/* item.h: a scene or an asset of the library, at one moment. It is its id; the name is a label.
 * Ownership: an item holds a reference to its document, into which its other members point. */
#pragma once

#include "services/gateway/base/name.h"
#include "services/gateway/library/kinds.h"
#include "services/gateway/store/compiled.h"

#define BN_ITEM_FILE "item.json"
/* A scene also has these, and its design. */
#define BN_CAMERA_FILE "camera.json"
#define BN_THUMBNAIL_FILE "thumbnail.jpg"

/* The document has "id", "name" and "revisions", and may have:
 *   "path"     the file of this machine that it came from
 *   "import"   the key of its last import, which keeps that in the cache
 *   "summary"  what that import reported, for lists
 * A revision is a source (see imports.h) with an "id", "bytes" and the Unix time "added". */
typedef struct {
    bn_item_kind kind;
    const char *id, *name;
    json_t *revisions; /* The current one, and then the earlier ones. */
    json_t *source;    /* The current one. */
    json_t *document;
} bn_item;

bn_item bn_item_of(bn_item_kind kind, json_t *document);
void bn_item_clear(bn_item *item); /* Accepts a zeroed one. */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bn_item, bn_item_clear)

/* A bn_document_check. */
bool bn_item_check(const json_t *document, bn_error *err);
bool bn_item_is_builtin(const bn_item *item);
/* Borrowed. A NULL `id` gives the current one. */
json_t *bn_item_revision(const bn_item *item, const char *id, bn_error *err);
/* The name, in the data folder, of one of an item's files; or of its folder, for NULL. The caller
 * frees it. */
char *bn_item_file(bn_item_kind kind, const char *id, const char *file);

/* A copy of the source, as a revision that is added now. */
json_t *bn_revision_make(const json_t *source, uint64_t bytes);

/* Each of these gives a changed copy of a document. */

/* Makes the revision the current one, and keeps the latest `earlier` others. */
json_t *bn_item_with_revision(const json_t *document, json_t *revision, size_t earlier);
json_t *bn_item_with_import(const json_t *document, const bn_compiled *compiled);
