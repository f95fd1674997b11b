/* mtl.h: the materials of an OBJ. assimp's own reader cannot tell an absent value from a default,
 * and misreads file names with spaces and the options before them. */
#pragma once

#include <jansson.h>

#include "services/importer/raw/raw_scene.h"

/* Adds those of the files that an `mtllib` line names, or a note if they are missing. `indices`
 * gets the raw scene's index of each, under its name as bn_mtl_key makes it. */
void bn_mtl_read(bn_raw_scene *raw, const char *names, json_t *indices);
/* For free(). */
char *bn_mtl_key(const char *name);
