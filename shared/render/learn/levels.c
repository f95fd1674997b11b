#include "shared/render/learn/levels.h"

enum { MOST_SHRINKINGS = 32 };

static const struct {
    /* A cell's light leans towards the whole scene's as much as to so many vertices of its own. */
    double prior_vertices;
    /* Of all indirect light, that one vertex is believed to have. A cell that one firefly had made
     * bright would lose its other light to roulette. */
    double largest_share;
    float darkest_cell; /* Over the picture's light: a darker one gets no more care. */
    /* A path splits into as many as it has of the first share of its pixel's light, unless paths
     * would then gain more than the second on average. All then shrink by the third, until not. */
    float worth_a_branch, most_branches, shrinking;
    /* Of one sample in a room. Where there is less, as outdoors, roulette must add less too. */
    float usual_noise, least_noise;
} TUNING = {
    .prior_vertices = 10,
    .largest_share = 0.002,
    .darkest_cell = 0.05f,
    .worth_a_branch = 1.5f,
    .most_branches = 0.3f,
    .shrinking = 0.7f,
    .usual_noise = 1.5f,
    .least_noise = 0.05f,
};

void bn_levels_mark_importance(const bn_learned *learned, bn_records records) {
    for (bn_vertex_record *r = records.items; r < records.items + records.count; r++) {
        float own = bn_level_importance(&learned->levels[r->cell], r->exposure);
        r->importance = r->earlier ? (r - r->earlier)->importance : own > 0 ? own : 1;
    }
}

/* Means for each cell, in which a value counts as much as its exposure. */
typedef struct {
    double sums[BN_MAX_CELLS], exposures[BN_MAX_CELLS];
    double sum, exposure, count; /* Of all cells. */
} cell_means;

static void add_value(cell_means *means, uint32_t cell, double value, double exposure) {
    if (!isfinite(value * exposure)) return;
    means->sums[cell] += value * exposure, means->sum += value * exposure;
    means->exposures[cell] += exposure, means->exposure += exposure;
    means->count++;
}

static double mean_in(const cell_means *means, uint32_t cell) {
    double share = TUNING.prior_vertices / fmax(means->count, 1);
    return (means->sums[cell] + share * means->sum) /
           (means->exposures[cell] + share * means->exposure + 1e-300);
}

/* Of the cells that the camera sees: the mean of a low power, so that a window counts little. */
static float light_in_picture(bn_records records, const float *light) {
    double roots = 0, seen = 0;
    for (const bn_vertex_record *r = records.items; r < records.items + records.count; r++)
        if (!r->earlier) roots += sqrtf(sqrtf(light[r->cell])), seen++;
    return bn_square(bn_square((float)(roots / fmax(seen, 1))));
}

/* How many branches a path would add, if the cells had `scale` times their own. */
static float branches_per_path(const bn_learned *learned, bn_records records, float scale) {
    float added = 0, paths = 1;
    for (const bn_vertex_record *r = records.items; r < records.items + records.count; r++) {
        float wanted = r->exposure * r->importance * learned->levels[r->cell].branches * scale;
        paths += !r->earlier;
        if (r->earlier) added += floorf(bn_clamp(wanted, 1, BN_MAX_BRANCHES)) - 1;
    }
    return added / paths;
}

/* A few very bright paths can make every cell look noisy, and splitting all paths gains nothing. */
static float scale_of_branches(const bn_learned *learned, bn_records records) {
    float scale = 1 / TUNING.worth_a_branch;
    for (int i = 0;
         i < MOST_SHRINKINGS && branches_per_path(learned, records, scale) > TUNING.most_branches;
         i++)
        scale *= TUNING.shrinking;
    return scale;
}

/* Of one sample, over its pixel's light. */
static float noise_of(bn_records records, const float *light) {
    double squares = 0, paths = 0;
    for (const bn_vertex_record *r = records.items; r < records.items + records.count; r++) {
        if (r->earlier) continue;
        squares += bn_square((bn_record_total(r) - r->exposure * light[r->cell]) * r->importance);
        paths++;
    }
    return (float)sqrt(squares / fmax(paths, 1));
}

/* Splitting and roulette go by roots of mean squares, since noise does. */
void bn_levels_fit(bn_learned *learned, bn_records records) {
    cell_means means = {0}, squares = {0}, onward_squares = {0};
    double believed = 0;
    for (size_t i = 0; i < records.count; i++)
        believed += TUNING.largest_share * records.items[i].bounce_light;
    for (const bn_vertex_record *r = records.items; r < records.items + records.count; r++) {
        double light = (double)bn_record_total(r) / r->exposure;
        double onward = (double)r->bounce_light / r->bounce.exposure;
        add_value(&means, r->cell,
                  (r->sampled_light + fmin(r->bounce_light, believed)) / r->exposure, r->exposure);
        add_value(&squares, r->cell, light * light, r->exposure);
        add_value(&onward_squares, r->cell, onward * onward, r->bounce.exposure);
    }
    float light[BN_MAX_CELLS];
    for (uint32_t cell = 0; cell < BN_MAX_CELLS; cell++) light[cell] = (float)mean_in(&means, cell);
    float picture = light_in_picture(records, light);
    if (!(picture > 1e-20f)) return;

    /* A display shows a dark place's noise more than a bright one's, but not in proportion. */
    for (uint32_t cell = 0; cell < BN_MAX_CELLS; cell++) {
        float own = bn_max(light[cell], TUNING.darkest_cell * picture);
        learned->levels[cell] =
            (bn_cell_level){.importance = 1 / bn_max(own, sqrtf(own) * sqrtf(picture)),
                            .branches = (float)sqrt(mean_in(&squares, cell)),
                            .onward = (float)sqrt(mean_in(&onward_squares, cell))};
    }
    bn_levels_mark_importance(learned, records);
    float scale = scale_of_branches(learned, records), noise = noise_of(records, light);
    float care = TUNING.usual_noise / bn_clamp(noise, TUNING.least_noise, TUNING.usual_noise);
    for (uint32_t cell = 0; cell < BN_MAX_CELLS; cell++) {
        learned->levels[cell].importance *= care;
        learned->levels[cell].branches *= scale / care;
    }
}
