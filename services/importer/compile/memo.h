/* memo.h: which blob earlier imports made of an input, so that it is not made again. It is kept in
 * the store's folder, and is only a shortcut: a failure to read or write it is a miss.
 * Threads: any. All calls do nothing if `store`, the folder, is NULL. */
#pragma once

#include "shared/scene/blob.h"
#include "shared/scene/mesh.h"

typedef struct {
    bn_hash hash;
    uint64_t size;
    /* What would otherwise have to be read from the blob, for those kinds that have it. */
    bn_mesh_box box;
    uint32_t triangle_count;
    float uv_length, lumens;
    uint32_t padding;
} bn_memo;

/* The text must hold all that decides the blob, but for the release. */
bn_hash bn_memo_key(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* True only if the store still has the blob. */
bool bn_memo_find(const char *store, const bn_hash *key, bn_memo *out);
void bn_memo_keep(const char *store, const bn_hash *key, const bn_memo *memo);
/* Forgets the blobs that the store no longer has, at most once a minute. */
void bn_memo_prune(const char *store);
