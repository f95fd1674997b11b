/* stills.h: a picture of any size, rendered once in a workspace of its own. There is at most one,
 * and it lasts only as long as the gateway.
 * Threads: any call, from any thread. None blocks. */
#pragma once

#include "services/gateway/renderer/renderer.h"
#include "services/gateway/workspace/workspace.h"

typedef struct bn_stills bn_stills;

typedef struct {
    char id[24]; /* Also the name of its workspace. */
    uint32_t width, height, target_spp;
    Bn__Pass pass;
    bn_error abandoned; /* Empty, or why it is no longer rendered. */
} bn_still;

bn_stills *bn_stills_create(bn_renderer *renderer);
void bn_stills_destroy(bn_stills *stills); /* Accepts NULL. */

/* Starts rendering `spec`, which shows `scene`, in place of a finished still. Gives the spec its
 * workspace's name. */
bool bn_stills_order(bn_stills *stills, Bn__RenderSpec *spec, bn_edited_scene *scene, bn_still *out,
                     bn_error *err);
/* A NULL `id` finds any. */
bool bn_stills_find(bn_stills *stills, const char *id, bn_still *out, bn_error *err);
bool bn_stills_cancel(bn_stills *stills, const char *id, bn_error *err);

/* Follows the status, which may be NULL. Returns whether a still is unfinished. */
bool bn_stills_observe(bn_stills *stills, const Bn__Status *status);
/* Changes when a still is ordered, ends or goes. */
uint64_t bn_stills_revision(bn_stills *stills);
