/* learned.h: what a few thousand training paths have shown of the light in one view. It decides
 * only where samples go, so any value of it leaves a picture unbiased.
 * It holds no pointer, and travels between processes as its bytes. */
#pragma once

#include "shared/film/channel.h"
#include "shared/render/learn/targets.h"

/* Of one cell. All 0 until it is known. */
typedef struct {
    float importance; /* How much a unit of light shows in a pixel that sees it. */
    float branches;   /* Into how many a path splits here, if it carries 1 and has importance 1. */
    float onward;     /* The light that a ray from here typically brings. */
} bn_cell_level;

typedef struct {
    bn_cells cells;
    bn_targets openings; /* Through which the environment is seen. */
    bn_targets bright;   /* From or through which scattered rays bring most light. */
    /* Above 0 if some of the environment is so bright that it needs a sample of its own. */
    uint32_t peaked_environment;

    /* Light counts times its group's weight, so that each group is clean when it is shown alone.
     * They are all 0 until they are known. */
    float group_weights[BN_MAX_GROUPS];
    bn_cell_level levels[BN_MAX_CELLS];
    /* Above 0 for a cell from which no sun was seen but through openings. */
    uint8_t sheltered[BN_MAX_CELLS];
} bn_learned;

/* Whether bytes from another process are safe to use. */
bool bn_learned_check(const bn_learned *learned);

/* Of a path whose first vertex is in the cell, and reflects so much. */
static inline float bn_level_importance(const bn_cell_level *level, float albedo) {
    const float darkest_albedo = 0.02f;
    return level->importance / sqrtf(bn_max(albedo, darkest_albedo));
}
