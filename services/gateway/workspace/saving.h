/* saving.h: a workspace's choice of scene, its camera and its settings, in the data folder. They
 * change too often to wait for a disk, so they are changed first and saved afterwards.
 * Threads: any call, from any thread. All but the last wait for the disk. */
#pragma once

#include "services/gateway/workspace/workspace.h"

#define BN_WORKSPACES_FOLDER "workspaces"

/* The caller frees it. */
char *bn_workspace_file(const char *name);
/* For one that nobody else can reach yet. An absent or damaged file leaves the defaults. */
bool bn_workspace_load(bn_workspace *workspace, bn_error *err);
/* Writes what has changed since it last succeeded. */
void bn_workspace_save(bn_workspace *workspace);
/* Stores its camera with its scene, for whoever opens that next. */
void bn_workspace_leave_camera(bn_workspace *workspace);
/* Empty, or why the last save failed. */
bn_error bn_workspace_save_problem(bn_workspace *workspace);
