/* guides.h: what the ray through each pixel's centre hits.
 * Units: local space, in metres; planes run row by row from the top left. */
#pragma once

#include "shared/scene/camera.h"

enum { BN_GUIDE_PLANES = 12 };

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
} bn_guides;

bn_guides *bn_guides_create(uint32_t width, uint32_t height);
void bn_guides_destroy(bn_guides *guides); /* Accepts NULL. */
