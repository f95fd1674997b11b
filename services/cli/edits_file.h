/* edits_file.h: an edits file, and the photometric files and images beside it. */
#pragma once

#include <jansson.h>

/* NULL if it is no JSON object, which the gateway will explain. */
json_t *bn_edits_file_read(const char *path);
/* The path, for g_free, of the file that an edits file calls `name`; or NULL. It lies in that
 * file's folder or below, may be named as on Windows, and has one of the `extensions`, such as "
 * ies ldt ". */
char *bn_edits_file_find(const char *edits_path, const char *name, const char *extensions);
