/* edits_file.h: an edits file, and the photometric files beside it. */
#pragma once

#include <jansson.h>

/* NULL if it is no JSON object, which the gateway will explain. */
json_t *bn_edits_file_read(const char *path);
/* The path, for g_free, of the .ies or .ldt file that an edits file calls `name`; or NULL. It lies
 * in that file's folder or below, and may be named as on Windows. */
char *bn_edits_file_find_profile(const char *edits_path, const char *name);
