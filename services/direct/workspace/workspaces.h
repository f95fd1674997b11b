/* workspaces.h: all the workspaces, and whose accumulations go first. */
#pragma once

#include "services/direct/workspace/workspace.h"

enum { BN_MAX_OPEN_ACCUMULATIONS = BN_MAX_WORKSPACES + 1 };

typedef struct {
    bn_direct_context *context;
    bn_frame_streamer streamer;
    bn_workspace *all[BN_MAX_WORKSPACES]; /* Oldest first. */
    size_t count;
    uint64_t scene_changes; /* Rises when workers have something to load or to let go of. */
} bn_workspaces;

bn_workspace *bn_workspaces_find(const bn_workspaces *workspaces, const char *name); /* Or NULL. */
/* Checks the spec, and creates its workspace if need be. */
bool bn_workspaces_show(bn_workspaces *workspaces, const Bn__RenderSpec *spec, double now_s,
                        bn_error *err);
void bn_workspaces_drop(bn_workspaces *workspaces, const char *name);
/* Another workspace's prepared scene of the same scene, or NULL. */
bn_prepared_scene *bn_workspaces_donor_for(const bn_workspaces *workspaces,
                                           const bn_workspace *workspace);
/* Lists the accumulations that jobs may be dealt from now, most urgent first, and returns how many.
 */
size_t bn_workspaces_open_accumulations(const bn_workspaces *workspaces,
                                        bn_accumulation *accumulations[BN_MAX_OPEN_ACCUMULATIONS]);
