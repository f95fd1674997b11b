/* blob_cache.h: the blobs that a worker holds in memory, and the fetching of those that it lacks.
 * Threads: one at a time. Fetching blocks. */
#pragma once

#include "shared/scene/blob.h"
#include "shared/wire/address.h"

typedef struct bn_blob_cache bn_blob_cache;

/* Borrows `address`. No blob above `max_bytes` is fetched. */
bn_blob_cache *bn_blob_cache_create(const bn_address *address, uint64_t max_bytes);
void bn_blob_cache_destroy(bn_blob_cache *blobs);

/* Until bn_blob_cache_close, the source gives what is cached and fetches the rest, under the
 * session and for as long as `cancel` is false. */
bn_blob_source bn_blob_cache_open(bn_blob_cache *blobs, uint64_t session,
                                  const atomic_bool *cancel);
void bn_blob_cache_close(bn_blob_cache *blobs);
/* Since it was opened: whether anything was fetched, and whether a fetch was cut off, by silence
 * or by the end of its session. */
uint64_t bn_blob_cache_fetched_bytes(const bn_blob_cache *blobs);
bool bn_blob_cache_was_cut_off(const bn_blob_cache *blobs);

/* A sweep frees the blobs that nobody else holds, but for those spared since the last one. */
void bn_blob_cache_spare(bn_blob_cache *blobs, const Bn__BlobRef *ref);
void bn_blob_cache_sweep(bn_blob_cache *blobs);
