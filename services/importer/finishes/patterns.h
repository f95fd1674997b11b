/* patterns.h: the built-in finishes' surfaces, as functions of a point that repeat seamlessly. */
#pragma once

#include "shared/base/vec.h"

typedef struct {
    bn_vec3 color; /* Linear. */
    float roughness;
    float height; /* In widths of the pattern. */
} bn_pattern_point;

/* u and v run from 0 to 1, from the top left. */
typedef bn_pattern_point bn_pattern(float u, float v);

bn_pattern *bn_pattern_named(const char *name); /* NULL if there is none. */
