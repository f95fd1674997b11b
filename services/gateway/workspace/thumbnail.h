/* thumbnail.h: small pictures of scenes, taken from the frames that their viewers get anyway. */
#pragma once

#include "services/gateway/workspace/progress.h"

/* A JPEG of the direct process, scaled to about 320 pixels across. Empty if it is malformed. */
bn_bytes bn_thumbnail_make(bn_bytes jpeg);
/* Stores the workspace's picture as its scene's thumbnail, if it is worth it. For the chores. */
void bn_thumbnail_update(bn_workspace *workspace, const bn_progress *progress);
