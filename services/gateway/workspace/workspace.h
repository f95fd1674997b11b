/* workspace.h: one live picture: a scene's option, seen through a camera and settings of its own.
 * It turns each change into a spec for the direct process. Asleep, it holds no scene and the direct
 * process knows nothing of it.
 * Ownership: counted references.
 * Threads:   any call, from any thread. None of those here waits for the disk or the network. */
#pragma once

#include "services/gateway/project/project.h"
#include "services/gateway/renderer/renderer.h"
#include "services/gateway/workspace/spec.h"
#include "services/gateway/workspace/stream.h"

typedef struct bn_workspace bn_workspace;

typedef enum {
    BN_WORKSPACE_STORED,
    BN_WORKSPACE_TEMPORARY, /* It is not stored, and goes when it would fall asleep. */
    BN_WORKSPACE_PASSING,   /* Also not listed, and on a scene that never changes. */
} bn_workspace_kind;

/* A workspace at one moment. It holds references, so clear it. */
typedef struct {
    bn_id scene_id;
    bn_name option;
    bool awake;
    bn_project *project;    /* NULL without a scene, and in a passing workspace. */
    bn_edited_scene *scene; /* NULL until it has been loaded. */
    bn_error problem;       /* Empty, or why it could not be. */
    bool has_camera;        /* Always, once the scene has its model. */
    bn_viewpoint camera;
    bn_settings settings;
    uint32_t workers; /* As requested. */
    uint64_t epoch, display_revision;
    uint64_t scene_epoch; /* When this scene came on show, or woke. */
    struct {
        uint64_t camera, settings, edits, scene, views, setups, options;
    } revisions; /* Each changes when that resource of the API does. */
} bn_workspace_state;

bn_workspace_state bn_workspace_read(bn_workspace *workspace);
void bn_workspace_state_clear(bn_workspace_state *state); /* Accepts a zeroed one. */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bn_workspace_state, bn_workspace_state_clear)

/* Each refuses, with the cause, a state that lacks it. */
bool bn_workspace_has_scene(const bn_workspace_state *state, bn_error *err);
bool bn_workspace_has_model(const bn_workspace_state *state, bn_error *err);

bn_workspace *bn_workspace_retain(bn_workspace *workspace);
void bn_workspace_release(bn_workspace *workspace); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bn_workspace, bn_workspace_release)

const char *bn_workspace_name(const bn_workspace *workspace);
bn_workspace_kind bn_workspace_kind_of(const bn_workspace *workspace);
bn_stream *bn_workspace_stream(const bn_workspace *workspace);
bn_renderer *bn_workspace_renderer(const bn_workspace *workspace);
/* Since somebody last watched it or asked about it. */
double bn_workspace_idle_s(bn_workspace *workspace);

/* Changes copies of the camera and the settings, under the workspace's lock, so it must not wait.
 * The camera is meaningful only if the state has one. */
typedef bool bn_steering(const bn_workspace_state *state, bn_viewpoint *camera,
                         bn_settings *settings, const void *context, bn_error *err);
/* Makes both changes at once, or neither. *after, which is optional, gets the state that shows
 * them. */
bool bn_workspace_steer(bn_workspace *workspace, bn_steering *steer, const void *context,
                        bn_workspace_state *after, bn_error *err);

/* A workspace that has made no request for workers of its own has the usual one. */
enum { BN_USUAL_REQUEST = -1 };
/* Returns the request that it replaces. */
int bn_workspace_set_request(bn_workspace *workspace, int workers);
