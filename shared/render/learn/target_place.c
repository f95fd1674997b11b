#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/rng.h"
#include "shared/render/learn/planes.h"
#include "shared/render/learn/rectangle_search.h"
#include "shared/render/learn/target_fit.h"

static const struct {
    float bright_rays, dark_rays; /* About so many are searched: drawn by light, and evenly. */
    float unseen_gaps;            /* An edge may lie this many gaps between rays further out. */
} TUNING = {.bright_rays = 2000, .dark_rays = 2000, .unseen_gaps = 2};

typedef struct {
    bn_observation *rays;
    float *expected;
    size_t count;
    double total;
} sample_set;

static sample_set thin_out(const bn_target_evidence *evidence) {
    double light = 0;
    for (size_t i = 0; i < evidence->count; i++) light += evidence->rays[i].light;
    sample_set set = {bn_resize(NULL, evidence->count + 1, sizeof *set.rays)};
    bn_rng rng = bn_rng_seed(1);
    for (size_t i = 0; light > 0 && i < evidence->count; i++) {
        bn_observation ray = evidence->rays[i];
        float chance = bn_min(TUNING.dark_rays / (float)evidence->count +
                                  (float)(TUNING.bright_rays * ray.light / light),
                              1);
        if (bn_rng_float(&rng) >= chance) continue;
        ray.exposure /= chance;
        ray.light /= chance;
        set.rays[set.count++] = ray;
        set.total += ray.light;
    }
    set.expected = bn_alloc(set.count, sizeof *set.expected);
    for (size_t i = 0; i < set.count; i++) set.expected[i] = set.rays[i].exposure;
    return set;
}

/* Scales what is expected in each cell to the light that it got. */
static void balance(sample_set *set) {
    double light[BN_MAX_CELLS] = {0}, expected[BN_MAX_CELLS] = {0};
    for (size_t i = 0; i < set->count; i++) {
        light[set->rays[i].cell] += set->rays[i].light;
        expected[set->rays[i].cell] += set->expected[i];
    }
    for (int cell = 0; cell < BN_MAX_CELLS; cell++) light[cell] /= fmax(expected[cell], 1e-300);
    for (size_t i = 0; i < set->count; i++)
        set->expected[i] = (float)(set->expected[i] * light[set->rays[i].cell]);
}

static void explain(sample_set *set, const bn_search_result *found) {
    for (size_t i = 0; i < set->count; i++) {
        const bn_observation *ray = &set->rays[i];
        bool inside = bn_rectangle_crossed(&found->rectangle, ray->origin, ray->direction);
        set->expected[i] *= inside ? found->inside : found->outside;
    }
    balance(set);
}

static bn_rectangle padded(const bn_search_result *found, float padding) {
    float scale = 1 + 2 * (padding + TUNING.unseen_gaps / found->rays);
    bn_rectangle rectangle = found->rectangle;
    rectangle.half = (bn_vec2){rectangle.half.x * scale, rectangle.half.y * scale};
    return rectangle;
}

/* A plane's gain seldom rises as light is explained, so only the best is searched again. */
void bn_targets_place(bn_targets *targets, const bn_target_evidence *evidence) {
    sample_set set = thin_out(evidence);
    balance(&set);
    bn_search_input input = {set.rays,  set.expected,    set.count,
                             set.total, evidence->reach, bn_alloc(set.count, sizeof(bn_crossing))};
    bn_search_result found[BN_MAX_CANDIDATE_PLANES];
    uint32_t searched_at[BN_MAX_CANDIDATE_PLANES] = {0};
    for (uint32_t i = 0; i < evidence->plane_count; i++)
        found[i] = bn_rectangle_search(&input, &evidence->planes[i]);

    for (targets->count = 0; evidence->plane_count > 0 && targets->count < BN_MAX_TARGETS;) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < evidence->plane_count; i++)
            if (found[i].gain > found[best].gain) best = i;
        if (!(found[best].gain >= evidence->least_gain)) break;
        if (searched_at[best] == targets->count) {
            targets->rectangles[targets->count++] = padded(&found[best], evidence->padding);
            explain(&set, &found[best]);
        }
        found[best] = bn_rectangle_search(&input, &evidence->planes[best]);
        searched_at[best] = targets->count;
    }
    free(input.scratch);
    free(set.expected);
    free(set.rays);
}
