/* blob.h: immutable bytes named by their hash: a manifest, a mesh or a texture.
 * Ownership: counted references. Whatever returns a blob returns one reference to it.
 * Threads:   any call, from any thread. */
#pragma once

#include <stdatomic.h>

#include "proto/scene.pb-c.h"
#include "shared/base/file.h"

enum { BN_HASH_BYTES = 32, BN_HASH_TEXT = 2 * BN_HASH_BYTES + 1 };

typedef struct {
    uint8_t bytes[BN_HASH_BYTES];
} bn_hash;

bn_hash bn_hash_of(const void *data, size_t size);
void bn_hash_to_text(const bn_hash *hash, char text[BN_HASH_TEXT]);
bool bn_hash_from_text(const char *text, bn_hash *out);
bool bn_hash_from_ref(const Bn__BlobRef *ref, bn_hash *out); /* False for a wrong length. */
/* The result points into *hash. */
Bn__BlobRef bn_blob_ref(bn_hash *hash, uint64_t size);

typedef struct {
    const uint8_t *data; /* Aligned to 16 bytes. */
    size_t size;
    bool mapped;
    atomic_uint references;
} bn_blob;

bn_blob *bn_blob_adopt(bn_bytes bytes);
bn_blob *bn_blob_map(const char *path, bn_error *err);
bn_blob *bn_blob_retain(bn_blob *blob);
void bn_blob_release(bn_blob *blob); /* Accepts NULL. */

/* Where a renderer gets blobs: a store's folder, or the network. `get` may block. */
typedef struct {
    bn_blob *(*get)(void *context, const Bn__BlobRef *ref, bn_error *err);
    void *context;
} bn_blob_source;
