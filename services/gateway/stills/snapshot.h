/* snapshot.h: all that decides one picture, in a form that nothing changes afterwards.
 * As JSON it is {scene, camera, settings}, and names files by their content, so a document that
 * holds it keeps them alive. */
#pragma once

#include "services/gateway/workspace/spec.h"

/* It holds a reference, so clear it. */
typedef struct {
    bn_edited_scene *scene; /* With its model. */
    bn_viewpoint camera;
    bn_settings settings;
} bn_snapshot;

void bn_snapshot_clear(bn_snapshot *snapshot); /* Accepts a zeroed one. */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bn_snapshot, bn_snapshot_clear)

json_t *bn_snapshot_json(const bn_snapshot *snapshot);
bool bn_snapshot_check(const json_t *json, bn_error *err);

/* These take JSON that has passed the check. */

/* All but the scene. */
bn_snapshot bn_snapshot_read(const json_t *json);
/* With the scene, which may have to be imported again. */
bool bn_snapshot_thaw(bn_imports *imports, const json_t *json, bn_snapshot *out, bn_error *err);
/* A hash of what it shows: the scene, the camera, the look and the pass, but not the sampling. */
bn_id bn_snapshot_subject(const json_t *json);
/* {width, height, panorama}. */
json_t *bn_snapshot_shape(const json_t *json);
/* A still's snapshot, with the look that the still has now. */
json_t *bn_snapshot_of_still(const json_t *record);
