/* observation.h: what training paths have seen, as the fitting of targets reads it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "shared/base/vec.h"

/* A ray, and the light that came back along it. */
typedef struct {
    bn_vec3 origin, direction;
    uint32_t cell;  /* Of its origin. */
    float exposure; /* What a radiance of 1 would have added to the picture. Above 0. */
    float light;    /* What it did add. */
} bn_observation;

/* A plane in which a target may lie, and the direction in it that an edge most likely has. */
typedef struct {
    bn_vec3 point, normal, edge;
} bn_candidate_plane;
