/* framing.h: saved views, and what a choice of view, option and set-up shows.
 * A view is stored as {camera, option, setup, look, width, height}; all but the camera are
 * optional. */
#pragma once

#include "services/gateway/workspace/workspace.h"

/* Each may be NULL, and is then as the view remembers it, or else as in the workspace. */
typedef struct {
    const char *view, *option, *setup;
} bn_choice;

typedef struct {
    bn_choice
        names; /* Borrowed from the choice or the state. A NULL set-up keeps the option's light. */
    bn_viewpoint camera;
    bn_settings settings;
} bn_framing;

/* The state has its model. */
bool bn_framing_of(const bn_workspace_state *now, bn_choice choice, bn_framing *out, bn_error *err);
/* The scene under that option and set-up, with its model. It may wait. */
bn_edited_scene *bn_framing_scene(const bn_workspace_state *now, const bn_framing *framing,
                                  bn_error *err);

/* The view to store for what the workspace shows, with the changes of a PUT, which may be NULL. */
json_t *bn_view_make(const bn_workspace_state *now, const json_t *changes, bn_error *err);
/* As the API shows it. */
json_t *bn_view_describe(const char *name, const json_t *view);
