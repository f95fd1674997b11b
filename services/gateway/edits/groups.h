/* groups.h: the mixer's groups of lamps, glowing materials and daylight.
 * Each has a channel of its own in the film, so that its gain is applied after the tracing. */
#pragma once

#include <jansson.h>

#include "proto/spec.pb-c.h"
#include "shared/base/error.h"
#include "shared/base/vec.h"
#include "shared/film/channel.h"

#define BN_DAYLIGHT_GROUP "environment"
#define BN_DEFAULT_GROUP "lamps"

/* The groups that hold a light, in the order of their channels. They point into the edits. */
typedef struct {
    const json_t *edits;
    /* The scene's own lights may add these two to as many as the edits may name. */
    const char *names[BN_MAX_GROUPS + 2];
    uint32_t count;
} bn_groups;

/* Where a light goes. Groups past the limit share the last channel, and are mixed before the
 * tracing: only for them is `gain` not 1. */
typedef struct {
    uint32_t channel;
    bn_vec3 gain;
} bn_group_route;

bool bn_groups_check(const json_t *edits, bn_error *err);

/* From here on, the edits have passed their check. */

bn_groups bn_groups_of(const json_t *edits, const Bn__Manifest *manifest);
uint32_t bn_groups_channels(const bn_groups *groups);
/* Of a lamp or a material, from its edit, which may be NULL. */
const char *bn_group_name(const json_t *edit);
bn_group_route bn_groups_route(const bn_groups *groups, const char *name);
void bn_groups_mix(const bn_groups *groups, Bn__Display *display);
json_t *bn_groups_describe(const bn_groups *groups);
