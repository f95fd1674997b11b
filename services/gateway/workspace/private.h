/* private.h: a workspace's members, for the files of this folder. */
#pragma once

#include "services/gateway/base/locked.h"
#include "services/gateway/base/threads.h"
#include "services/gateway/workspace/registry.h"

/* What all workspaces share. */
typedef struct {
    bn_workspaces_config config;
    bn_streams *streams;
    bn_threads loaders;
    atomic_uint_fast64_t next_epoch;
    atomic_uint_fast64_t version; /* Of their list. */
    atomic_uint usual_request;
    atomic_bool requests_are_moot; /* Every workspace has the usual one. */
    int unsaved_fd, requests_fd;   /* Event descriptors: see registry.h. */
} bn_workspace_context;

/* A camera as it is stored. It can catch up with a design whose frame has moved on. */
typedef struct {
    bool is_set;
    bn_viewpoint viewpoint;
    bn_transform frame;
} bn_kept_camera;

struct bn_workspace {
    bn_workspace_context *context;
    bn_name name;
    bn_workspace_kind kind;
    float weight; /* Of a passing one. */
    bn_stream *stream;
    atomic_uint references;
    atomic_uint requests; /* That are being served. */

    pthread_mutex_t saving; /* From reading the state until it is on the disk. */
    json_t *saved;

    pthread_mutex_t lock;
    pthread_cond_t loaded;
    bn_workspace_state now;
    Bn__RenderSpec *spec; /* NULL unless the direct process should be showing it. */
    uint64_t choice;      /* Rises when another scene or option is chosen, and with sleep. */
    bool camera_is_own;   /* The designer's, and so worth keeping, rather than the file's. */
    bn_transform camera_frame;
    int own_request;
    bool is_new_scene; /* The look is still that of the scene before. */
    bool loading, closed, unsaved;
    bool repaired; /* A failure of this scene has been blamed on the cache already. */
    double asked_s, retry_s;
    bn_error save_problem;

    /* The chores' alone. */
    double thumbnail_s;
    uint64_t thumbnail_epoch, thumbnail_revision;
};

/* It is asleep, on the demo. */
bn_workspace *bn_workspace_create(bn_workspace_context *context, const char *name,
                                  bn_workspace_kind kind);

/* These need the workspace's lock. */

/* Makes the spec follow the state, and has the state saved. */
void bn_workspace_publish(bn_workspace *workspace);
/* Has the next spec start afresh, and the stream drop what came before. */
void bn_workspace_restart(bn_workspace *workspace);
void bn_workspace_set_awake(bn_workspace *workspace, bool awake);
/* Retains both; either may be NULL. */
void bn_workspace_set_scene(bn_workspace *workspace, bn_project *project, bn_edited_scene *scene);
bn_kept_camera bn_workspace_kept_camera(const bn_workspace *workspace);
void bn_workspace_set_kept_camera(bn_workspace *workspace, const bn_kept_camera *camera);
