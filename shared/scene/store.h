/* store.h: a folder of blobs, each in a file named by its hash. It is a cache: everything in it
 * can be imported again. A file appears whole or not at all. */
#pragma once

#include "shared/scene/blob.h"

/* Blobs on their way into a store. They wait in a staging folder inside it, so that however many
 * they are, one flush of the disk comes before they get their names.
 * Threads: bn_store_add from any thread; the other calls run alone. */
typedef struct bn_store_batch bn_store_batch;

/* Creates the folder if need be, and clears away what is left of batches whose process has died. */
bn_store_batch *bn_store_begin(const char *folder, bn_error *err);
/* Writes the blob unless the store has it already. */
bool bn_store_add(bn_store_batch *batch, const void *data, size_t size, bn_hash *out,
                  bn_error *err);
/* Moves the blobs into the store, in the order added. Unless `durable`, a power cut may tear them,
 * which suits only a store that will not be used after one. */
bool bn_store_commit(bn_store_batch *batch, bool durable, bn_error *err);
void bn_store_end(bn_store_batch *batch); /* Drops what was not committed. Accepts NULL. */

bn_blob *bn_store_get(const char *folder, const Bn__BlobRef *ref, bn_error *err);
/* `folder` must outlive the source. */
bn_blob_source bn_store_source(const char *folder);
