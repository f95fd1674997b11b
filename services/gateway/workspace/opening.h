/* opening.h: getting a scene into a workspace, and out again. The scene is made ready with no lock
 * of the workspace held, so the old picture stays until then. Threads: any call, from any thread.
 */
#pragma once

#include "services/gateway/workspace/workspace.h"

/* Shows a scene of the library under an option. NULL is the present option if it is the scene on
 * show, and otherwise the main one. It blocks, and after a failure the workspace is as it was. */
bool bn_workspace_open(bn_workspace *workspace, const char *scene_id, const char *option,
                       bn_error *err);
/* Brings it up to date with the project, if it shows that. It blocks. `scenes` holds what was
 * made for other workspaces after the same change, as bn_edited_scene by option. */
void bn_workspace_follow(bn_workspace *workspace, bn_project *project, GHashTable *scenes);

/* Says that somebody asks about it. If need be, its scene is then loaded on another thread.
 * Returns whether that is under way. */
bool bn_workspace_wake(bn_workspace *workspace);
/* Waits until it no longer is. */
void bn_workspace_await(bn_workspace *workspace, double timeout_s);
/* It is not idle between these two, however long a request takes. */
void bn_workspace_begin_request(bn_workspace *workspace);
void bn_workspace_end_request(bn_workspace *workspace);
/* Has it fall asleep, if it has been idle for that long. Returns whether it did. */
bool bn_workspace_sleep(bn_workspace *workspace, double idle_s);

/* Says whether the direct process failed with its scene, or finished the picture. The first
 * failure has the cache checked and the scene loaded again, on another thread. */
void bn_workspace_note_outcome(bn_workspace *workspace, bool failed);
