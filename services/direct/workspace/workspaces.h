/* workspaces.h: all the workspaces, and the work that they have.
 * Threads: the poll loop's. It must outlive the context's runners. */
#pragma once

#include "services/direct/workspace/admission.h"

/* A draft and a band of each. */
enum { BN_MAX_OPEN_QUEUES = 2 * BN_MAX_WORKSPACES };

typedef struct {
    bn_direct_context *context;
    bn_scene_cache scenes;
    GPtrArray *all; /* Oldest first. */
    bn_admission admission;
    size_t turns;
} bn_direct_workspaces;

/* The pass queues of the accumulations that jobs may be dealt from now. */
typedef struct {
    bn_pass_queue *queues[BN_MAX_OPEN_QUEUES];
    size_t count;
} bn_open_work;

void bn_direct_workspaces_init(bn_direct_workspaces *workspaces, bn_direct_context *context);
/* Closes them all, and leaves their checkpoints. */
void bn_direct_workspaces_stop(bn_direct_workspaces *workspaces);
void bn_direct_workspaces_free(bn_direct_workspaces *workspaces); /* Once the runners have ended. */

bn_direct_workspace *bn_direct_workspaces_find(const bn_direct_workspaces *workspaces,
                                               const char *name); /* Or NULL. */
/* Creates the spec's workspace if need be. */
bool bn_direct_workspaces_show(bn_direct_workspaces *workspaces, const Bn__RenderSpec *spec,
                               double now_s, bn_error *err);
void bn_direct_workspaces_drop(bn_direct_workspaces *workspaces, const char *name, double now_s);

/* Moves each on, and lists and weighs their work. */
void bn_direct_workspaces_advance(bn_direct_workspaces *workspaces, double now_s,
                                  bn_open_work *work);
