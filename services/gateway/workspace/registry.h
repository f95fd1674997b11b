/* registry.h: all the workspaces, by name, and the epochs that they share.
 * Threads: any call, from any thread. Only those that say so wait. */
#pragma once

#include "services/gateway/workspace/workspace.h"

enum { BN_WORKSPACE_NAME_BYTES = 64 };

typedef struct bn_workspaces bn_workspaces;

typedef struct {
    const bn_folder *folder;
    bn_library *library;
    bn_imports *imports;
    bn_projects *projects;
    bn_renderer *renderer;
    const char *permanent; /* The name of the one that always exists. */
    uint64_t first_epoch;
    uint32_t max_workspaces, max_viewers;
    double sleep_after_s;
    bool stills_only; /* No workspace is rendered or saved. */
} bn_workspaces_config;

/* With those of the data folder, asleep. */
bn_workspaces *bn_workspaces_create(const bn_workspaces_config *config, bn_error *err);
/* Ends the streams, so that the server can stop. */
void bn_workspaces_stop(bn_workspaces *workspaces);
/* Waits for loads, and saves. Accepts NULL. */
void bn_workspaces_destroy(bn_workspaces *workspaces);

/* A reference, or NULL. It finds no passing workspace. */
bn_workspace *bn_workspaces_find(bn_workspaces *workspaces, const char *name, bn_error *err);
/* References to those that are not passing, by name. */
GPtrArray *bn_workspaces_list(bn_workspaces *workspaces);
/* Rises when one comes, goes, wakes, sleeps or shows something else. */
uint64_t bn_workspaces_version(bn_workspaces *workspaces);
uint32_t bn_workspaces_max(const bn_workspaces *workspaces);
bn_streams *bn_workspaces_streams(const bn_workspaces *workspaces);
/* For the specs of what is no workspace of the registry, such as a still. */
atomic_uint_fast64_t *bn_workspaces_epochs(bn_workspaces *workspaces);

typedef struct {
    const char *name;
    bool temporary;
    const char *scene_id;
    const char *option; /* Optional. */
    bn_workspace *like; /* Optional: gives its settings, and its camera if it shows that scene. */
} bn_workspace_plan;

/* Each returns a reference. This one waits for the scene. */
bn_workspace *bn_workspaces_add(bn_workspaces *workspaces, const bn_workspace_plan *plan,
                                bn_error *err);
/* `name` has a slash, so no designer can choose it. The scene has its model. The workspace asks
 * for no workers, never sleeps, and does not count towards the limit. */
bn_workspace *bn_workspaces_add_passing(bn_workspaces *workspaces, const char *name,
                                        bn_edited_scene *scene, const bn_viewpoint *camera,
                                        const bn_settings *settings, float weight, bn_error *err);
/* Ends its streams and its rendering. For a stored one it waits for the disk. */
bool bn_workspaces_remove(bn_workspaces *workspaces, bn_workspace *workspace, bn_error *err);

/* Brings those that show the project up to date with it. It waits. */
void bn_workspaces_follow(bn_workspaces *workspaces, bn_project *project);
void bn_workspaces_deliver(bn_workspaces *workspaces, const Bn__Frame *frame);
/* Returns whether a designer's workspace has something to render. */
bool bn_workspaces_observe(bn_workspaces *workspaces, const Bn__Status *status);

/* For the chores. These wait for the disk. */

/* Readable when there is something to save. */
int bn_workspaces_unsaved_fd(const bn_workspaces *workspaces);
void bn_workspaces_save(bn_workspaces *workspaces);
/* Takes thumbnails, and has the idle fall asleep. A lone workspace stays awake. */
void bn_workspaces_tend(bn_workspaces *workspaces);

/* For the pool. */

/* An event descriptor, readable when one has woken or fallen asleep. */
int bn_workspaces_requests_fd(const bn_workspaces *workspaces);
/* With `for_all`, their own requests do not count. */
void bn_workspaces_set_usual_request(bn_workspaces *workspaces, uint32_t workers, bool for_all);
