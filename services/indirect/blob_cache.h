/* blob_cache.h: the blobs that a worker holds in memory, and the fetching of those that it lacks.
 * Threads: any. Fetching blocks. */
#pragma once

#include "services/indirect/connection.h"
#include "shared/scene/blob.h"

typedef struct bn_blob_cache bn_blob_cache;

/* One load's use of the cache. */
typedef struct {
    bn_blob_cache *cache;
    uint64_t session;
    const atomic_bool *cancel; /* May be NULL. */

    uint64_t fetched_bytes;
    bool cut_off; /* By silence, a lost connection, or the end of the session: no fault of the
                     scene. */
} bn_fetch;

/* Borrows the connection. No blob above `max_bytes` is fetched. */
bn_blob_cache *bn_blob_cache_create(bn_connection *connection, uint64_t max_bytes);
void bn_blob_cache_destroy(bn_blob_cache *cache);

/* Gives what is cached, and fetches the rest. It borrows `fetch`. */
bn_blob_source bn_fetch_source(bn_fetch *fetch);
/* A reference to the blob if it is cached, which a sweep then spares; or else NULL. */
bn_blob *bn_blob_cache_find(bn_blob_cache *cache, const Bn__BlobRef *ref);
/* Frees the blobs that nobody else holds. */
void bn_blob_cache_sweep(bn_blob_cache *cache);
