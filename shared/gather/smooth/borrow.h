/* borrow.h: the stages in which a level's pixels borrow light from like neighbours.
 * A neighbour weighs in with its own weight, times its likeness. That falls with costs: for another
 * normal, for lying off the tangent plane, for another view in a mirror, for a gap in light, and
 * for a gap between two keys of the network's own. The network sets the price of each, pixel by
 * pixel. */
#pragma once

#include "shared/gather/smooth/pyramid.h"

/* In order. Level 0 goes without the last. */
typedef enum {
    BN_STAGE_ADJACENT, /* From the eight pixels around. */
    BN_STAGE_COARSER,  /* From the four nearest of the level above, which is already gathered. */
    BN_STAGE_TWO_APART,
    BN_STAGE_THREE_APART,
    BN_STAGES,
} bn_stage;

static const uint32_t BN_STAGE_STEPS[BN_STAGES] = {1, 0, 2, 3};

/* The planes of the light so far. */
enum {
    BN_ESTIMATE_COLOR = 0, /* As BN_SAMPLES_COLOR. */
    BN_ESTIMATE_WEIGHT = 3,
    BN_ESTIMATE_KIND_PLANES = 4,
    /* The error of diffuse light if each sample's were 1, from which the size of a set follows: the
     * variance that is a pixel's own, and the deviation that its neighbours share. */
    BN_ESTIMATE_OWN_NOISE = BN_LIGHT_KINDS * BN_ESTIMATE_KIND_PLANES,
    BN_ESTIMATE_SHARED_NOISE,
    BN_ESTIMATE_PLANES,
};

/* The planes of the level above, with each pixel twice: its surface, its estimate, and its albedo
 * for each kind of light. */
enum {
    BN_COARSER_ESTIMATE = BN_SURFACE_PLANES,
    BN_COARSER_ALBEDOS = BN_COARSER_ESTIMATE + BN_ESTIMATE_PLANES,
    BN_COARSER_PLANES = BN_COARSER_ALBEDOS + BN_LIGHT_KINDS,
};

/* The planes that the network gives. But for the first, each is one of a run of three, for the
 * kinds of light. All but the keys are logarithms until bn_borrow_begin. */
enum {
    BN_CONTROL_ERROR = 0, /* The squared error that the gathered pixel is expected to show. */
    BN_CONTROL_MIRROR_PRICE = 1, /* Only two: direct light, and glossy. */
    BN_CONTROL_KEYS = 3,         /* Two runs. */
    BN_CONTROL_TRUST = 9,        /* In the pixel's own samples. */
    BN_CONTROL_NORMAL_PRICE = 12,
    BN_CONTROL_PLANE_PRICE = 15,
    BN_CONTROL_STAGES = 18,
    BN_STAGE_OPENNESS = 0, /* The weight of all neighbours together, against the pixel's own. */
    BN_STAGE_GAP_PRICE = 3,
    BN_STAGE_CONTROLS = 6,
    BN_CONTROL_PLANES = BN_CONTROL_STAGES + BN_STAGES * BN_STAGE_CONTROLS,
    BN_FINEST_CONTROL_PLANES = BN_CONTROL_PLANES - BN_STAGE_CONTROLS,
};

static inline size_t bn_stage_controls(bn_stage stage) {
    return BN_CONTROL_STAGES + stage * BN_STAGE_CONTROLS;
}

/* The planes that come with the network's features. Each is one of a run of three. */
enum {
    BN_YARDSTICK_NOISE = 0,  /* The squared gap in light that noise explains. */
    BN_YARDSTICK_BELIEF = 3, /* What a pixel's weight is multiplied by: 1, or less for a firefly. */
    BN_YARDSTICK_PLANES = 6,
};

/* What a stage reads for one row. Each array has the row a step above it, the row itself, and the
 * one a step below. */
typedef struct {
    size_t width;
    uint32_t y;
    bn_row level[3], controls[3], estimates[3];
    bn_row coarser[2]; /* Over the rows just above and just below. */
    bn_row yardsticks;
    float per_distance, per_chord; /* Inverse squares of the settings' limits. */
    bool counts_sets;              /* Whether the estimates' noise is wanted. */
} bn_borrow_rows;

/* Turns the network's outputs, controls[1], into controls, of which it makes `planes`; and the
 * level's samples into a first estimate. Only the stages in the set `stages` will borrow. */
void bn_borrow_begin(const bn_borrow_rows *rows, size_t planes, uint32_t stages, bn_row out);
void bn_borrow(const bn_borrow_rows *rows, bn_stage stage, bn_row out);
/* Makes a row of BN_COARSER_PLANES from half as many pixels of a level and its estimate. */
void bn_borrow_spread(bn_plane_row level, bn_plane_row estimate, size_t width, bn_row out);
/* Multiplies the albedo back, for `count` pixels of level 0, and stores them from `pixel` on. */
void bn_borrow_finish(const bn_filter_run *run, bn_row level, bn_row controls, bn_row estimate,
                      size_t pixel, size_t count);
