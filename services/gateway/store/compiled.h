/* compiled.h: compiled scenes and environment maps, in the folder of blobs that direct reads.
 * Ownership: counted references. Threads: a bn_compiled never changes. */
#pragma once

#include "services/gateway/base/json.h"
#include "shared/scene/blob.h"

typedef struct {
    json_t *report; /* The importer's. */
    bn_hash hash;
    Bn__BlobRef ref;
    Bn__Manifest *manifest; /* NULL for an environment map. */
    atomic_uint references;
} bn_compiled;

/* What the report describes, or NULL if it is absent or of another format. */
bn_compiled *bn_compiled_open(const char *cache, json_t *report, bool is_scene, bn_error *err);
bn_compiled *bn_compiled_retain(bn_compiled *compiled); /* Accepts NULL. */
void bn_compiled_release(bn_compiled *compiled);        /* Accepts NULL. */

/* The same, but only if every blob matches its hash. Removes those that do not, since the
 * importer writes only blobs that are absent. */
bn_compiled *bn_compiled_open_verified(const char *cache, json_t *report, bool is_scene,
                                       bn_error *err);

/* `used` is an object whose keys are the names of blobs. Accepts a NULL `compiled`. */
void bn_compiled_mark(const bn_compiled *compiled, json_t *used);
/* Removes all other blobs. No importer may be running. */
void bn_cache_sweep(const char *cache, const json_t *used);
