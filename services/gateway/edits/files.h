/* files.h: the uploaded files that edits name, and how the edits find them. */
#pragma once

#include <jansson.h>

#include "proto/scene.pb-c.h"

/* The last three are the same images, compiled for different uses. */
typedef enum {
    BN_EDITS_MAP,
    BN_EDITS_PROFILE,
    BN_EDITS_TEXTURE,
    BN_EDITS_ROUGHNESS_TEXTURE,
    BN_EDITS_NORMAL_TEXTURE
} bn_edits_file_kind;

/* The names of the importer's own textures start with this, which no uploaded file's can. */
#define BN_BUILT_IN_TEXTURES "finishes/"

/* A file as the importer compiled and described it. Both are NULL if there is no such file. */
typedef struct {
    const Bn__BlobRef *blob;
    const json_t *report;
} bn_edits_file;

/* What `find` returns must last until the call that was given it returns. Zeroed, it has no files.
 */
typedef struct {
    bn_edits_file (*find)(void *context, bn_edits_file_kind kind, const char *name);
    void *context;
} bn_edits_files;

/* `name` may be NULL. */
static inline bn_edits_file bn_edits_find(bn_edits_files files, bn_edits_file_kind kind,
                                          const char *name) {
    return name && files.find ? files.find(files.context, kind, name) : (bn_edits_file){0};
}
