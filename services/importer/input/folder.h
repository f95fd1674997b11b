/* folder.h: reading files from the disk. */
#pragma once

#include "services/importer/input/options.h"
#include "shared/scene/blob.h"

/* Refuses what is not a regular file, or is past the limit on size. The error omits the path. */
bn_blob *bn_folder_map(const char *path, const bn_import_options *options, bn_error *err);

/* Returns, for free(), the real path of the regular file `path` in the real folder `top`. NULL if
 * there is none, or if a link leads out of the folder. */
char *bn_folder_confine(const char *top, const char *path);

/* The files in `top` and a few levels below it, nearest first, up to a number that keeps this
 * quick even in a home folder. Free each path, and the array. */
char **bn_folder_files(const char *top, size_t *count);
