/* view.h: from what the designer chose to the view that renderers follow. */
#pragma once

#include "proto/spec.pb-c.h"
#include "services/gateway/workspace/project.h"

/* The project must have its model. For bn_message_free. */
Bn__Lighting *bn_project_lighting(const bn_project *project);

typedef struct {
    const char *workspace;
    const bn_compiled *model;
    const Bn__Lighting *lighting;
    const json_t *camera, *settings;
    uint32_t workers; /* As requested. */
} bn_view_parts;

/* For bn_message_free. Its epoch and revisions are still 0. */
Bn__RenderSpec *bn_view_make(const bn_view_parts *parts);

typedef enum { BN_VIEW_SAME, BN_VIEW_REDISPLAYED, BN_VIEW_VOIDED } bn_view_change;

/* Gives `view` its epoch and revisions as the successor of `before`, which may be NULL.
 * `next_epoch` is used only if the result is BN_VIEW_VOIDED. */
bn_view_change bn_view_succeed(Bn__RenderSpec *view, const Bn__RenderSpec *before,
                               uint64_t next_epoch);
