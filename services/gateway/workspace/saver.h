/* saver.h: keeps the data folder up with what changes too often to wait for a disk: the camera,
 * and with it the settings, the choice of scene and how far the epochs have come.
 * Threads: any call, from any thread. */
#pragma once

#include "services/gateway/workspace/workspace.h"

typedef struct bn_saver bn_saver;

/* What the last run left, or else the defaults. The saver owns it. */
typedef struct {
    const char *scene;
    json_t *settings;
    uint64_t first_epoch; /* Above every epoch of that run. */
} bn_last_run;

bn_saver *bn_saver_create(const bn_library *library, bn_last_run *last_run);
void bn_saver_destroy(bn_saver *saver); /* Accepts NULL. */

/* Writes what has changed since it last succeeded, and waits for the disk. */
void bn_saver_save(bn_saver *saver, bn_workspace *workspace);
/* Empty, or why the last save failed. Never blocks. */
bn_error bn_saver_problem(bn_saver *saver);
