/* scene_document.h: scenes that are a JSON document and the parts that it names, each part an
 * original of its own (docs/documents.md). What the document means is the importer's to judge.
 * Threads: any call, from any thread. They wait for the disk. */
#pragma once

#include "services/gateway/base/json.h"
#include "services/gateway/store/folder.h"

/* A part that no document names yet is kept this long after it was last sent or asked about. */
enum { BN_PART_LEASE_S = 3600 };

/* Whether the source (see imports.h) is such a scene. */
static inline bool bn_is_scene_document(const json_t *source) {
    return json_object_get(source, "parts") != NULL;
}

/* Stores the spool's file, if it has that hash. */
bool bn_part_add(const bn_folder *folder, bn_spool *file, const char *hash, bn_error *err);

/* The source's document after a JSON merge patch, for the caller to destroy. */
bn_spool *bn_scene_document_patch(const bn_folder *folder, const json_t *source,
                                  const json_t *patch, bn_error *err);
/* A zip of the document and its parts, in a file that has no name. Returns a descriptor, or -1. */
int bn_scene_document_zip(const bn_folder *folder, const json_t *source, bn_error *err);
