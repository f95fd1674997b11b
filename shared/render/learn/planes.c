#include "shared/render/learn/planes.h"

#include "shared/render/math/directions.h"

enum { DRAWS = 512 };

static const float PARALLEL_COSINE = 0.995f, LEVEL_COSINE = 0.95f;

typedef struct {
    const bn_plane_vote *first;
    uint32_t draws;
} tally;

static bool lies_in(const bn_plane_vote *plane, const bn_plane_vote *vote, float tolerance) {
    return fabsf(bn_dot(plane->normal, vote->normal)) > PARALLEL_COSINE &&
           fabsf(bn_dot(plane->normal, bn_sub(vote->point, plane->point))) < tolerance;
}

/* Draws votes at even steps of their weight, and returns the number of planes that they are in. */
static uint32_t count_votes(const bn_plane_vote *votes, size_t count, float tolerance,
                            tally tallies[DRAWS]) {
    double total = 0, sum = 0;
    for (size_t i = 0; i < count; i++) total += votes[i].weight;
    uint32_t planes = 0, drawn = 0;
    for (size_t i = 0; i < count; i++)
        for (sum += votes[i].weight; drawn < DRAWS && (drawn + 0.5) * total < sum * DRAWS;
             drawn++) {
            uint32_t at = 0;
            while (at < planes && !lies_in(tallies[at].first, &votes[i], tolerance)) at++;
            if (at == planes) tallies[planes++] = (tally){&votes[i], 0};
            tallies[at].draws++;
        }
    return planes;
}

/* Edges are horizontal; in a floor or a ceiling, they run along the main wall. */
static void set_edges(bn_candidate_plane *planes, uint32_t count) {
    bn_vec3 wall = bn_v3(0, 0, 1);
    for (uint32_t i = count; i-- > 0;)
        if (fabsf(planes[i].normal.y) < LEVEL_COSINE) wall = planes[i].normal;
    for (uint32_t i = 0; i < count; i++) {
        bn_vec3 normal = planes[i].normal;
        bn_vec3 across = fabsf(normal.y) < LEVEL_COSINE ? bn_v3(0, 1, 0) : wall;
        planes[i].edge = bn_normalize_or(bn_cross(across, normal), bn_frame_around(normal).x);
    }
}

uint32_t bn_planes_find(const bn_plane_vote *votes, size_t count, float tolerance,
                        bn_candidate_plane out[BN_MAX_CANDIDATE_PLANES]) {
    tally tallies[DRAWS];
    uint32_t planes = count_votes(votes, count, tolerance, tallies), found = 0;
    for (; found < planes && found < BN_MAX_CANDIDATE_PLANES; found++) {
        tally *best = tallies;
        for (tally *other = tallies; other < tallies + planes; other++)
            if (other->draws > best->draws) best = other;
        out[found] = (bn_candidate_plane){best->first->point, best->first->normal};
        best->draws = 0;
    }
    set_edges(out, found);
    return found;
}
