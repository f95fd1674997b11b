/* compiled.h: what the importer made of a file: a scene, or an asset such as an environment map.
 * Ownership: counted references. Threads: a bn_compiled never changes. */
#pragma once

#include <glib.h>

#include "services/gateway/base/json.h"
#include "services/gateway/store/originals.h"

typedef struct {
    bn_hash_text key; /* Of the import. A document that holds it keeps the blobs in the cache. */
    json_t *source;   /* What was imported: see imports.h. */
    json_t *report;   /* The importer's. */
    bn_hash hash;
    Bn__BlobRef ref;
    Bn__Manifest *manifest; /* NULL for an asset. */
    atomic_uint references;
} bn_compiled;

/* What the report describes, if the cache has all of it intact; the caller sets its key and source.
 * Blobs in the set `verified` are taken on trust, and the others are added to it. Damaged ones are
 * removed, since the importer writes only blobs that are absent. */
bn_compiled *bn_compiled_open(const char *cache, json_t *report, bool is_scene,
                              GHashTable *verified, bn_error *err);
bn_compiled *bn_compiled_retain(bn_compiled *compiled); /* Accepts NULL. */
void bn_compiled_release(bn_compiled *compiled);        /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bn_compiled, bn_compiled_release)

/* The names of its blobs, as an array. */
json_t *bn_compiled_blobs(const bn_compiled *compiled);
