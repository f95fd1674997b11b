/* rectangle_search.h: the rectangle in a plane through which rays bring most more light than is
 * expected of them. Light is taken as a Poisson count, so a rectangle's worth is what it adds to
 * the likelihood if what is expected inside it and outside it is each scaled to what was found. */
#pragma once

#include "shared/render/learn/observation.h"
#include "shared/render/learn/rectangle.h"

/* A ray as the search sees it: where it crosses the plane, and its two amounts. */
typedef struct {
    float at[2];
    float light, expected;
} bn_crossing;

typedef struct {
    const bn_observation *rays;
    const float *expected; /* For each ray. Their sum is that of the rays' light... */
    size_t count;
    double total;         /* ...which is this. */
    float reach;          /* Crossings further along a ray are ignored. */
    bn_crossing *scratch; /* Room for `count`. */
} bn_search_input;

typedef struct {
    bn_rectangle rectangle;
    float gain;            /* As a share of the total; 0 if none was found. */
    float rays;            /* The number of equal rays that its light is worth. */
    float inside, outside; /* The factors on what was expected. */
} bn_search_result;

bn_search_result bn_rectangle_search(const bn_search_input *input, const bn_candidate_plane *plane);
