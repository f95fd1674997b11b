/* path.h: paths as scene files spell them. Nothing here touches the disk. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

const char *bn_path_file_name(const char *path);
const char *bn_path_extension(const char *path); /* Without its dot; "" if there is none. */
bool bn_path_has_extension(const char *path, const char *extensions); /* Such as "png jpg". */
int bn_path_depth(const char *path);

/* Whether it names something on a network. */
bool bn_path_is_url(const char *path);
/* Replaces each %20 and the like, in place. */
void bn_path_unescape(char *path);

/* Returns, for free(), where `path` leads from the file `from`, with forward slashes and without
 * "." or "..". What lies above the top is cut off, so the result never leads out of it. */
char *bn_path_resolve(const char *from, const char *path);
