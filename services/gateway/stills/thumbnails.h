/* thumbnails.h: small pictures of saved views. They are rendered when asked for, so they follow the
 * edits, and the latest are remembered in memory. Threads: any call, from any thread. */
#pragma once

#include "services/gateway/workspace/workspace.h"

typedef struct bn_view_thumbnails bn_view_thumbnails;

bn_view_thumbnails *bn_view_thumbnails_create(bn_renderer *renderer, atomic_uint_fast64_t *epochs);
void bn_view_thumbnails_destroy(bn_view_thumbnails *thumbnails); /* Accepts NULL. */

/* A JPEG, which the caller frees. The state has its model. It waits, for one picture at a time. */
bool bn_view_thumbnail(bn_view_thumbnails *thumbnails, const bn_workspace_state *now,
                       const char *view, bn_bytes *out, bn_error *err);
