/* originals.h: users' files, untouched, each named by its hash. One lasts for as long as a document
 * names it, or somebody holds it (see holds.h). Threads: any call, from any thread. */
#pragma once

#include "services/gateway/store/folder.h"
#include "shared/scene/blob.h"

typedef struct {
    char text[BN_HASH_TEXT];
} bn_hash_text;

bn_hash_text bn_hash_text_of(const void *data, size_t size);
bool bn_hash_text_of_file(const char *path, bn_hash_text *out, bn_error *err);

/* Moves the spool's file in. On success the caller has a hold on *hash, to release. */
bool bn_original_add(const bn_folder *folder, bn_spool *spool, bn_hash_text *hash, bn_error *err);
/* Also spares it for `lease_s`, so that the answer stays true. `hash` may be any text. */
bool bn_original_exists(const bn_folder *folder, const char *hash, double lease_s);
/* The caller frees it. */
char *bn_original_path(const bn_folder *folder, const char *hash);
/* 0 if it is absent, or `hash` is NULL. */
uint64_t bn_original_size(const bn_folder *folder, const char *hash);
