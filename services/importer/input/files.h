/* files.h: the one door through which readers get files. It forgives how a name is spelled, and
 * opens nothing outside the scene's folder or zip, and the folder of added files.
 * Ownership: the blobs belong to the bn_files, and live as long as it does. */
#pragma once

#include "services/importer/input/zip.h"

typedef struct bn_files bn_files;

/* Opens options->path, which becomes the main file. `options` must outlive the result. */
bn_files *bn_files_open(const bn_import_options *options, bn_error *err);
/* The same for a file in memory, which has nothing beside it. Takes over the reference. */
bn_files *bn_files_adopt(bn_blob *file, const bn_import_options *options, bn_error *err);
void bn_files_close(bn_files *files); /* Accepts NULL. */

const bn_blob *bn_files_main(const bn_files *files);
const char *bn_files_main_path(const bn_files *files);

const bn_zip *bn_files_zip(const bn_files *files); /* NULL unless a zip was opened. */
/* Makes one of the zip's paths the main file. */
bool bn_files_enter(bn_files *files, const char *path, bn_error *err);

/* The file that the main file calls `name`. The error says why not, without repeating the name; its
 * kind is BN_ERR_MISSING if there is no such file. */
const bn_blob *bn_files_find(bn_files *files, const char *name, bn_error *err);
bool bn_files_has(bn_files *files, const char *name); /* Without reading it. */

/* Writes a zip of the main file and all that were found beside it, if any were. */
bool bn_files_bundle(const bn_files *files, const char *path, bn_error *err);
