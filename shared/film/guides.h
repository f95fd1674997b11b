/* guides.h: what the ray through each pixel's centre hits, and what finer rays see at edges.
 * Units: local space, in metres; planes run row by row from the top left. */
#pragma once

#include "shared/film/channel.h"
#include "shared/scene/camera.h"

enum { BN_GUIDE_PLANES = 12, BN_MAX_ROW_EDGES = 512 };

/* A pixel that an edge crosses, as seen by several rays that are spread evenly over it. */
typedef struct {
    uint16_t x, rays;
    float means[BN_DIRECT]; /* Of the channels that need no scattering, in the first light group. */
} bn_edge;

typedef struct {
    uint32_t count;
    bn_edge *edges; /* From left to right. */
    uint32_t more_groups;
    bn_vec3 *more_emission; /* For each edge, that of each light group after the first. */
} bn_edge_row;

/* Where no surface is seen, every plane is 0. */
typedef struct {
    bn_camera camera; /* Gives the size. */
    float *depth;     /* Along the ray. */
    float *position[3];
    float *normal[3]; /* The shading normal, towards the camera. */
    float *roughness;
    /* The first surface beyond any sharp mirrors and solid glass, or else the first one again. */
    float *beyond_depth; /* Along the whole path; 0 when it leaves the scene. */
    float *beyond_normal[3];
    bn_edge_row *edges; /* For each row. */
} bn_guides;

bn_guides *bn_guides_create(uint32_t width, uint32_t height);
/* A view of the rows from `first` up to `end`, with their camera. It shares the guides' memory. */
bn_guides bn_guides_rows(const bn_guides *guides, uint32_t first, uint32_t end);
/* Moves `rows` rows from `first` to the top. The camera stays, and the other rows are undefined. */
void bn_guides_move_up(bn_guides *guides, uint32_t first, uint32_t rows);
void bn_guides_destroy(bn_guides *guides); /* Accepts NULL. */
