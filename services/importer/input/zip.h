/* zip.h: archives in memory. Nothing is ever unpacked to the disk. */
#pragma once

#include "services/importer/input/options.h"
#include "shared/scene/blob.h"

typedef struct bn_zip bn_zip;

bool bn_zip_recognize(const bn_blob *file);
/* Refuses one that would unpack to more than the limit. A zip inside it counts as a folder. */
bn_zip *bn_zip_open(bn_blob *archive, const bn_import_options *options, bn_error *err);
void bn_zip_close(bn_zip *zip); /* Accepts NULL. */

/* The regular files, without those that macOS adds: in UTF-8, as bn_path_resolve leaves them. */
char *const *bn_zip_paths(const bn_zip *zip, size_t *count);
bool bn_zip_has(const bn_zip *zip, const char *path);
bn_blob *bn_zip_unpack(const bn_zip *zip, const char *path, bn_error *err); /* One that it has. */

typedef struct {
    char *path;
    bn_blob *content;
} bn_named_blob;

bool bn_zip_write(const char *path, const bn_named_blob *files, size_t count, bn_error *err);
