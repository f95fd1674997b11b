#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/render/learn/target_fit.h"

enum { BACKGROUND = BN_MAX_TARGETS, SOURCES, SCENE_STEPS = 6, CELL_STEPS = 3 };

static const struct {
    /* A cell's radiance leans towards the whole scene's as much as to so many rays of its own. */
    double prior_rays;
    double least_share; /* Of the light, for a rectangle to be kept. */
} TUNING = {.prior_rays = 3, .least_share = 0.005};

/* A number for each rectangle, and one for the background. */
typedef struct {
    double of[SOURCES];
} by_source;

/* All the rays of a cell that cross the same rectangles. */
typedef struct {
    uint32_t cell, sources; /* A bit for each. */
    double light;
} bundle;

typedef struct {
    bundle *bundles;
    size_t bundle_count;
    by_source exposure[BN_MAX_CELLS], all_exposure, rays;
    by_source radiance[BN_MAX_CELLS], light[BN_MAX_CELLS], all_light;
} model;

/* For loops that then clear that bit. */
static int first_of(uint32_t sources) { return __builtin_ctz(sources); }

static uint32_t sources_of(const bn_targets *targets, const bn_observation *ray) {
    uint32_t sources = 1 << BACKGROUND;
    for (uint32_t k = 0; k < targets->count; k++)
        sources |=
            (uint32_t)(bn_rectangle_crossed(&targets->rectangles[k], ray->origin, ray->direction))
            << k;
    return sources;
}

static void sort_rays(model *m, const bn_targets *targets, const bn_observation *rays,
                      size_t count) {
    m->bundles = bn_resize(NULL, count + BN_MAX_CELLS, sizeof *m->bundles);
    for (uint32_t cell = 0; cell < BN_MAX_CELLS; cell++)
        m->bundles[m->bundle_count++] = (bundle){cell, 1 << BACKGROUND};
    for (const bn_observation *ray = rays; ray < rays + count; ray++) {
        uint32_t sources = sources_of(targets, ray);
        for (uint32_t left = sources; left; left &= left - 1) {
            int k = first_of(left);
            m->exposure[ray->cell].of[k] += ray->exposure;
            m->all_exposure.of[k] += ray->exposure;
            m->rays.of[k]++;
        }
        if (sources == 1 << BACKGROUND)
            m->bundles[ray->cell].light += ray->light;
        else if (ray->light > 0)
            m->bundles[m->bundle_count++] = (bundle){ray->cell, sources, ray->light};
    }
}

/* Divides each ray's light among its sources, by their radiances so far. */
static void attribute(model *m) {
    memset(m->light, 0, sizeof m->light);
    m->all_light = (by_source){0};
    for (const bundle *b = m->bundles; b < m->bundles + m->bundle_count; b++) {
        const double *radiance = m->radiance[b->cell].of;
        double sum = 1e-300;
        for (uint32_t left = b->sources; left; left &= left - 1) sum += radiance[first_of(left)];
        double scale = b->light / sum;
        for (uint32_t left = b->sources; left; left &= left - 1)
            m->light[b->cell].of[first_of(left)] += radiance[first_of(left)] * scale;
    }
    for (int cell = 0; cell < BN_MAX_CELLS; cell++)
        for (int k = 0; k < SOURCES; k++) m->all_light.of[k] += m->light[cell].of[k];
}

/* Until `by_cell`, only the background differs between cells. */
static void estimate(model *m, bool by_cell) {
    for (int k = 0; k < SOURCES; k++) {
        double share = TUNING.prior_rays / fmax(m->rays.of[k], 1);
        double own = by_cell || k == BACKGROUND;
        for (int cell = 0; cell < BN_MAX_CELLS; cell++)
            m->radiance[cell].of[k] =
                (own * m->light[cell].of[k] + share * m->all_light.of[k]) /
                (own * m->exposure[cell].of[k] + share * m->all_exposure.of[k] + 1e-300);
    }
}

/* In units of the mean radiance. */
static void store(const model *m, bn_targets *targets) {
    double total = 1e-300;
    for (int k = 0; k < SOURCES; k++) total += m->all_light.of[k];
    double unit = m->all_exposure.of[BACKGROUND] / total;
    for (int cell = 0; cell < BN_MAX_CELLS; cell++)
        targets->background[cell] =
            bn_clamp((float)(m->radiance[cell].of[BACKGROUND] * unit), 1e-6f, 1e9f);
    uint32_t kept = 0;
    for (uint32_t k = 0; k < targets->count; k++) {
        if (!(m->all_light.of[k] >= TUNING.least_share * total)) continue;
        for (int cell = 0; cell < BN_MAX_CELLS; cell++)
            targets->radiance[kept][cell] =
                bn_clamp((float)(m->radiance[cell].of[k] * unit), 0, 1e9f);
        targets->rectangles[kept++] = targets->rectangles[k];
    }
    targets->count = kept;
}

void bn_targets_weigh(bn_targets *targets, const bn_observation *rays, size_t count) {
    model *m = bn_alloc(1, sizeof *m);
    sort_rays(m, targets, rays, count);
    for (int cell = 0; cell < BN_MAX_CELLS; cell++)
        for (int k = 0; k < SOURCES; k++) m->radiance[cell].of[k] = 1;
    for (int step = 0; step < SCENE_STEPS + CELL_STEPS; step++) {
        attribute(m);
        estimate(m, step >= SCENE_STEPS);
    }
    store(m, targets);
    free(m->bundles);
    free(m);
}
