/* workspace.h: what everyone on the URL sees: a project, a camera and settings, in memory. It
 * turns each change into a view, and issues the epochs.
 * Threads: any call, from any thread. None waits for the disk or the network. */
#pragma once

#include "proto/spec.pb-c.h"
#include "services/gateway/project/project.h"
#include "shared/wire/spec.h"

typedef struct bn_workspace bn_workspace;

/* The workspace at one moment. */
typedef struct {
    bn_project project;
    json_t *camera;     /* NULL only while the project has no model. */
    bool camera_is_own; /* The designer's, and so worth saving, rather than the file's. */
    json_t *settings;
    uint32_t workers;
    uint64_t epoch, display_revision;
    uint64_t project_epoch; /* When a scene of this name came on show. */
    struct {
        uint64_t camera, settings, edits, scene, views, setups;
    } revisions; /* Each changes when that resource of the API does. */
} bn_workspace_state;

typedef struct {
    uint64_t first_epoch;
    json_t *settings;
    /* Called on each change, in order, under the workspace's lock. `view` is NULL without a model.
     */
    void (*changed)(void *context, const Bn__RenderSpec *view);
    void *context;
} bn_workspace_config;

bn_workspace *bn_workspace_create(const bn_workspace_config *config);
void bn_workspace_destroy(bn_workspace *workspace); /* Accepts NULL. */

bn_workspace_state bn_workspace_read(bn_workspace *workspace);
void bn_workspace_state_clear(bn_workspace_state *snapshot);

/* These take references of their own, and return the epoch that shows the change. */
uint64_t bn_workspace_set_camera(bn_workspace *workspace, json_t *camera);
uint64_t bn_workspace_set_settings(bn_workspace *workspace, json_t *settings);
void bn_workspace_set_workers(bn_workspace *workspace, uint32_t workers);

typedef struct {
    const bn_project *project;
    json_t *camera; /* NULL keeps the camera, unless the project has another name. */
    bool camera_is_own;
    bool reload; /* Renderers should load the scene again even if it looks the same. */
} bn_project_change;

uint64_t bn_workspace_set_project(bn_workspace *workspace, const bn_project_change *change);

/* An epoch for a view of another workspace. */
uint64_t bn_workspace_issue_epoch(bn_workspace *workspace);
