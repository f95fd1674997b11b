/* spec.h: from what the designer chose to the spec that renderers follow. */
#pragma once

#include "proto/spec.pb-c.h"
#include "services/gateway/project/project.h"

/* The project must have its model. For bn_message_free. */
Bn__Lighting *bn_project_lighting(const bn_project *project);

typedef struct {
    const char *workspace;
    const bn_compiled *model;
    const Bn__Lighting *lighting;
    const json_t *camera, *settings;
    uint32_t workers; /* As requested. */
} bn_spec_parts;

/* For bn_message_free. Its epoch and revisions are still 0. */
Bn__RenderSpec *bn_spec_make(const bn_spec_parts *parts);

typedef enum { BN_SPEC_SAME, BN_SPEC_REDISPLAYED, BN_SPEC_VOIDED } bn_spec_change;

/* Gives `spec` its epoch and revisions as the successor of `before`, which may be NULL.
 * `next_epoch` is used only if the result is BN_SPEC_VOIDED. */
bn_spec_change bn_spec_succeed(Bn__RenderSpec *spec, const Bn__RenderSpec *before,
                               uint64_t next_epoch);
