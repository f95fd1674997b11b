/* mtl.h: the materials of an OBJ. */
#pragma once

#include "services/importer/raw/habits.h"
#include "services/importer/raw/raw_scene.h"

/* The raw scene's index of each material, by its printable name, and by that name folded. */
typedef struct {
    bn_name_index *exact, *folded;
} bn_mtl_names;

/* Adds those of the files that an `mtllib` line names, or a note if they are missing. `habits` are
 * those of the OBJ, for an MTL that does not say who wrote it. Fails only past a limit. */
bool bn_mtl_read(bn_raw_scene *raw, const char *files, const bn_habits *habits, bn_mtl_names *names,
                 bn_error *err);
