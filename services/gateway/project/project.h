/* project.h: a scene of the library, with what the designer made of it.
 * Ownership: a project holds a reference to each of its parts, which never change. */
#pragma once

#include "services/gateway/library/library.h"

typedef struct {
    char name[BN_NAME_BYTES + 1];
    bn_compiled *model; /* NULL while it is imported, or if it cannot be. */
    bn_compiled *map;   /* The environment map that the edits name, or NULL. */
    bn_error problem;   /* Empty, or why the model or the map is absent. */
    json_t *edits;
    json_t *views, *setups; /* Objects, by name. */
    json_t *history;        /* Not stored. */
} bn_project;

/* Reads the scene's edits, views and set-ups, and leaves it without a model. */
bn_project bn_project_load(const bn_library *library, const char *name);
bool bn_project_save(const bn_library *library, const bn_project *project, bn_error *err);
bn_project bn_project_copy(const bn_project *project);
void bn_project_clear(bn_project *project);

/* NULL if none was saved. */
json_t *bn_project_load_camera(const bn_library *library, const char *name);
bool bn_project_save_camera(const bn_library *library, const char *name, const json_t *camera,
                            bn_error *err);
