/* spec.h: from what the designer chose to the spec that renderers follow. */
#pragma once

#include "services/gateway/project/edited_scene.h"
#include "services/gateway/workspace/camera.h"
#include "services/gateway/workspace/settings.h"

typedef struct {
    const char *workspace;
    const bn_edited_scene *scene; /* With its model. */
    const bn_viewpoint *camera;
    const bn_settings *settings;
    uint32_t workers;       /* As requested. */
    const Bn__Share *share; /* Optional. */
} bn_spec_parts;

/* For bn_message_free. Its epoch and revisions are still 0. */
Bn__RenderSpec *bn_spec_make(const bn_spec_parts *parts);

/* Gives `spec` its epoch and revisions as the successor of `before`, which may be NULL. It takes a
 * new epoch from *next_epoch only if samples are voided. Returns whether anything changed. */
bool bn_spec_succeed(Bn__RenderSpec *spec, const Bn__RenderSpec *before,
                     atomic_uint_fast64_t *next_epoch);
