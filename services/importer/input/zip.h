/* zip.h: archives in memory. Nothing is ever unpacked to the disk. */
#pragma once

#include "services/importer/input/options.h"
#include "shared/scene/blob.h"

/* The regular files, without those that macOS adds. */
typedef struct {
    bn_blob *archive;
    size_t count;
    char **paths; /* UTF-8, as bn_path_resolve leaves them. */
} bn_zip;

bool bn_zip_recognize(const bn_blob *file);
/* Refuses one that would unpack to more than the limit. */
bn_zip *bn_zip_open(bn_blob *archive, const bn_import_options *options, bn_error *err);
bn_blob *bn_zip_unpack(const bn_zip *zip, size_t index, const bn_import_options *options,
                       bn_error *err);
void bn_zip_close(bn_zip *zip); /* Accepts NULL. */

typedef struct {
    char *path;
    bn_blob *content;
} bn_named_blob;

bool bn_zip_write(const char *path, const bn_named_blob *files, size_t count, bn_error *err);
