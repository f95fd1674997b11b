/* store.h: a folder of blobs, each in a file named by its hash. It is a cache: everything in it
 * can be imported again. A file appears whole or not at all. */
#pragma once

#include "shared/scene/blob.h"

/* Writes the blob unless it is there already. */
bool bn_store_put(const char *folder, const void *data, size_t size, bn_hash *out, bn_error *err);
bn_blob *bn_store_get(const char *folder, const Bn__BlobRef *ref, bn_error *err);
/* `folder` must outlive the source. */
bn_blob_source bn_store_source(const char *folder);
