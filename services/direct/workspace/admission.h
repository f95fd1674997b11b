/* admission.h: setting memory aside for workspaces, out of the one budget, and putting to sleep
 * those that must make way.
 * Threads: the poll loop's. */
#pragma once

#include "services/direct/workspace/workspace.h"

typedef struct {
    bn_direct_context *context;
    bn_scene_cache *scenes;
    GPtrArray *workspaces;
} bn_admission;

/* Finds memory for the workspace if its picture or scene has changed, and then starts loading the
 * scene; or else says why not, in its `shortage`. */
void bn_admit(const bn_admission *admission, bn_direct_workspace *workspace, double now_s);
/* Finds memory for making an image of the workspace, and adds it to the context's `image_bytes`.
 * The error is BN_ERR_UNAVAILABLE if there may be room later. */
bool bn_admit_image(const bn_admission *admission, bn_direct_workspace *workspace, uint64_t bytes,
                    double now_s, bn_error *err);
/* Brings the context's `used_bytes` up to date, and returns what is left of the budget. */
uint64_t bn_admission_count(const bn_admission *admission);
