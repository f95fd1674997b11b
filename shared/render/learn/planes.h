/* planes.h: the main planes of a scene, from points on its surfaces. A window lies in the plane of
 * its wall or its glass, and a patch of sun in that of the floor. */
#pragma once

#include "shared/render/learn/observation.h"

enum { BN_MAX_CANDIDATE_PLANES = 20 };

typedef struct {
    bn_vec3 point, normal;
    float weight;
} bn_plane_vote;

/* Returns how many it found. Parallel planes within `tolerance` metres are one. */
uint32_t bn_planes_find(const bn_plane_vote *votes, size_t count, float tolerance,
                        bn_candidate_plane out[BN_MAX_CANDIDATE_PLANES]);
