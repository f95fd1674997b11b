/* studio.h: the changes that involve the library as well as the workspace. Each is prepared and
 * stored first and shown last, so that a failure or a crash leaves both as they were.
 * Threads: any call, from any thread. They block, for as long as an import takes. */
#pragma once

#include <pthread.h>

#include "services/gateway/workspace/saver.h"

typedef struct {
    bn_library library;
    bn_workspace *workspace;
    bn_saver *saver;
    pthread_mutex_t changing; /* Held from reading the workspace to storing what follows from it. */
    pthread_rwlock_t adding;  /* Read-held while the cache has blobs of a file not yet entered. */
    atomic_uint_fast64_t library_revision;
    atomic_bool sweep_due;
} bn_studio;

/* Shows a scene of the library, as it was left. */
bool bn_studio_show(bn_studio *studio, const char *name, bn_error *err);
/* Shows as much of it as needs no import. False if bn_studio_repair should follow. */
bool bn_studio_restore(bn_studio *studio, const char *name);
/* Rebuilds what the cache lacks of the scene on show. A failure becomes the project's problem. */
void bn_studio_repair(bn_studio *studio);

/* Adds or replaces an item. The picture follows if it shows that item. Returns the importer's
 * report. */
json_t *bn_studio_add_upload(bn_studio *studio, bn_item item, bn_spool *file, bn_error *err);
bool bn_studio_add_file(bn_studio *studio, const char *name, const char *path, bn_error *err);
/* Whether an upload may have this name. */
bool bn_studio_check_name(const char *name, bn_error *err);
bool bn_studio_remove(bn_studio *studio, bn_item item, bn_error *err);

/* Returns a copy of the project on show, and keeps all other changes waiting until the copy is
 * committed or abandoned, either of which clears it. */
bn_project bn_studio_begin(bn_studio *studio);
/* Imports what the copy's edits need, stores it and shows it. `after` receives the workspace. */
bool bn_studio_commit(bn_studio *studio, bn_project *project, bn_workspace_state *after,
                      bn_error *err);
void bn_studio_abandon(bn_studio *studio, bn_project *project);

/* If a sweep is due and nothing else is going on, removes the blobs that neither the library nor
 * the workspace uses, and that `mark_others` does not add to its set. */
void bn_studio_sweep(bn_studio *studio, void (*mark_others)(void *context, json_t *used),
                     void *context);
