#include "shared/render/learn/fit.h"

#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/render/learn/planes.h"
#include "shared/render/learn/target_fit.h"

static const struct {
    /* In typical lengths of a ray. */
    float normal_length, reach, plane_tolerance;
    float opening_gain, opening_padding, bright_gain, bright_padding;
    /* Brighter sky, over the mean, counts as this: the environment's own sample finds a sun. */
    float brightest_sky;
    float largest_share;  /* Of all the light, that one ray is believed to have brought. */
    float darkest_cell;   /* Over the picture's light: a darker one gets no more care. */
    float heaviest_visit; /* To a cell, over an average one. */
    float worth_a_branch; /* A path splits into as many as it has of this share of its pixel's
                             light... */
    float most_branches;  /* ...unless paths would then gain more than this on average. */
    /* Of one sample in a room. Where there is less, as outdoors, roulette must add less too. */
    float usual_noise, least_noise;
} TUNING = {
    .usual_noise = 1.5f,
    .least_noise = 0.05f,
    .worth_a_branch = 1.5f,
    .most_branches = 0.3f,
    .heaviest_visit = 30,
    .normal_length = 1,
    .reach = 12,
    .plane_tolerance = 0.01f,
    .opening_gain = 0.01f,
    .opening_padding = 0.01f,
    .bright_gain = 0.01f,
    .bright_padding = 0.02f,
    .brightest_sky = 4,
    .largest_share = 0.02f,
    .darkest_cell = 0.05f,
};

/* The mean of the root, squared: neither corners nor a far horizon move it much. */
static float typical_length(bn_records records) {
    double sum = 0, count = 0;
    for (const bn_vertex_record *r = records.items; r < records.items + records.count; r++) {
        sum += sqrtf(r->length);
        count += r->length > 0;
    }
    return count > 0 ? bn_square((float)(sum / count)) : 1;
}

static float light_of(const bn_vertex_record *record) {
    return record->sampled_light + record->bounce_light;
}

/* Cells are smaller where it is bright, so that a sunlit sill is told from the wall under it. */
void bn_fit_cells(bn_learned *learned, bn_records records) {
    bn_cell_visit *visits = bn_resize(NULL, records.count + 1, sizeof *visits);
    double total = 1e-30;
    for (size_t i = 0; i < records.count; i++) total += light_of(&records.items[i]);
    float scale = (float)((double)records.count / total);
    for (size_t i = 0; i < records.count; i++) {
        const bn_vertex_record *record = &records.items[i];
        visits[i] = (bn_cell_visit){bn_cell_key_of(record->position, record->normal),
                                    1 + bn_min(scale * light_of(record), TUNING.heaviest_visit)};
    }
    bn_cells_build(&learned->cells, visits, records.count,
                   TUNING.normal_length * typical_length(records));
    free(visits);
}

void bn_fit_find_cells(const bn_learned *learned, bn_records records) {
    enum { AT_ONCE = 256 };
    for (size_t first = 0; first < records.count; first += AT_ONCE) {
        bn_vertex_record *some = records.items + first;
        uint32_t count =
                     records.count - first < AT_ONCE ? (uint32_t)(records.count - first) : AT_ONCE,
                 cells[AT_ONCE];
        bn_cell_key keys[AT_ONCE];
        for (uint32_t i = 0; i < count; i++)
            keys[i] = bn_cell_key_of(some[i].position, some[i].normal);
        bn_cells_find(&learned->cells, keys, count, cells);
        for (uint32_t i = 0; i < count; i++) some[i].cell = cells[i];
    }
}

/* Each record gets that of its path, or 1 until that is known. */
static void set_importance(const bn_learned *learned, bn_records records) {
    for (bn_vertex_record *r = records.items; r < records.items + records.count; r++) {
        if (r->earlier)
            r->importance = (r - r->earlier)->importance;
        else
            r->importance = learned->importance[r->cell] > 0
                                ? bn_learned_importance(learned, r->cell, r->exposure)
                                : 1;
    }
}

/* Surfaces vote by how often they were hit, and as much again by the light that came from them. */
static uint32_t find_planes(bn_records records, bool for_sky, float tolerance,
                            bn_candidate_plane planes[BN_MAX_CANDIDATE_PLANES]) {
    bn_plane_vote *votes = bn_resize(NULL, 2 * records.count + 1, sizeof *votes);
    size_t count = 0;
    double light = 0;
    for (const bn_vertex_record *r = records.items; r < records.items + records.count; r++) {
        if (for_sky && r->bounce.sky > 0 && bn_dot(r->pane_normal, r->pane_normal) > 0)
            votes[count++] = (bn_plane_vote){r->pane_position, r->pane_normal, 1};
        if (!for_sky && r->earlier && r->sampled_light > 0)
            votes[count++] = (bn_plane_vote){r->position, r->facing, r->sampled_light};
    }
    for (size_t i = 0; i < count; i++) light += votes[i].weight;
    float even = light > 0 ? (float)(light / (double)records.count) : 1;
    for (const bn_vertex_record *r = records.items; r < records.items + records.count; r++)
        if (r->earlier) votes[count++] = (bn_plane_vote){r->position, r->facing, even};
    uint32_t found = bn_planes_find(votes, count, tolerance, planes);
    free(votes);
    return found;
}

static size_t observe(bn_observation *out, const bn_vertex_record *record,
                      const bn_recorded_ray *ray, float light) {
    *out = (bn_observation){record->position, ray->direction, record->cell,
                            ray->exposure * record->importance, light * record->importance};
    return out->exposure > 1e-30f && out->exposure < 1e30f && out->light < 1e30f;
}

static void fit_targets(bn_targets *targets, bn_records records, bn_target_evidence evidence,
                        bool for_sky) {
    bn_candidate_plane planes[BN_MAX_CANDIDATE_PLANES];
    float length = typical_length(records);
    evidence.planes = planes;
    evidence.plane_count = find_planes(records, for_sky, TUNING.plane_tolerance * length, planes);
    evidence.reach = TUNING.reach * length;
    bn_targets_place(targets, &evidence);
    if (targets->count > 0) bn_targets_weigh(targets, evidence.rays, evidence.count);
}

void bn_fit_openings(bn_learned *learned, bn_records records, float even_radiance) {
    set_importance(learned, records);
    bn_observation *rays = bn_resize(NULL, 2 * records.count + 1, sizeof *rays);
    size_t count = 0;
    for (size_t i = 0; i < records.count; i++) {
        const bn_vertex_record *record = &records.items[i];
        const bn_recorded_ray *both[] = {&record->bounce, &record->sky_sample};
        for (size_t k = 0; k < BN_COUNT(both); k++) {
            float sky = bn_min(both[k]->sky / even_radiance, TUNING.brightest_sky);
            count += observe(&rays[count], record, both[k], both[k]->exposure * sky);
        }
    }
    fit_targets(&learned->openings, records,
                (bn_target_evidence){rays, count, .least_gain = TUNING.opening_gain,
                                     .padding = TUNING.opening_padding},
                true);
    free(rays);
}

void bn_fit_bright(bn_learned *learned, bn_records records) {
    set_importance(learned, records);
    bn_observation *rays = bn_resize(NULL, records.count + 1, sizeof *rays);
    size_t count = 0;
    for (size_t i = 0; i < records.count; i++) {
        const bn_vertex_record *record = &records.items[i];
        count += observe(&rays[count], record, &record->bounce, record->bounce_light);
    }
    double total = 0;
    for (size_t i = 0; i < count; i++) total += rays[i].light;
    for (size_t i = 0; i < count; i++)
        rays[i].light = bn_min(rays[i].light, (float)(TUNING.largest_share * total));
    fit_targets(&learned->bright, records,
                (bn_target_evidence){rays, count, .least_gain = TUNING.bright_gain,
                                     .padding = TUNING.bright_padding},
                false);
    free(rays);
}

/* A mean of light over exposure. */
typedef struct {
    double light, exposure;
} level;

static void add_to(level *sum, float light, float exposure) {
    if (isfinite(light) && isfinite(exposure)) sum->light += light, sum->exposure += exposure;
}

/* It leans towards that of the whole scene, as much as to a few vertices of its own. */
static float value_of(level own, level whole, size_t records) {
    double share = 10 / (double)records;
    return (float)((own.light + share * whole.light) /
                   (own.exposure + share * whole.exposure + 1e-300));
}

/* How many branches a path would add, if the cells had `scale` times their light. */
static float branches_per_path(const bn_learned *learned, bn_records records, float scale) {
    float branches = 0, paths = 1;
    for (const bn_vertex_record *r = records.items; r < records.items + records.count; r++) {
        float light = r->exposure * r->importance * learned->branches[r->cell] * scale;
        paths += !r->earlier;
        if (r->earlier) branches += (float)(int)bn_clamp(light, 1, BN_MAX_BRANCHES / 2) - 1;
    }
    return branches / paths;
}

/* A few very bright paths can make every cell look noisy, and splitting all paths gains nothing. */
static void limit_branches(bn_learned *learned, bn_records records) {
    set_importance(learned, records);
    float scale = 1 / TUNING.worth_a_branch;
    for (int i = 0; i < 32 && branches_per_path(learned, records, scale) > TUNING.most_branches;
         i++)
        scale *= 0.7f;
    for (int cell = 0; cell < BN_MAX_CELLS; cell++) learned->branches[cell] *= scale;
}

/* Of one sample, over its pixel's light. `light` is each cell's. */
static float noise_of(bn_records records, const float *light) {
    double squares = 0, paths = 1e-9;
    for (const bn_vertex_record *r = records.items; r < records.items + records.count; r++) {
        if (r->earlier) continue;
        squares += bn_square((light_of(r) - r->exposure * light[r->cell]) * r->importance);
        paths++;
    }
    return (float)sqrt(squares / paths);
}

/* A display shows a dark place's noise more than a bright one's, but not in proportion. */
void bn_fit_levels(bn_learned *learned, bn_records records) {
    level all[BN_MAX_CELLS + 1] = {0}, squares[BN_MAX_CELLS + 1] = {0},
                             onward[BN_MAX_CELLS + 1] = {0};
    for (size_t i = 0; i < records.count; i++) {
        const bn_vertex_record *r = &records.items[i];
        for (uint32_t k = 0, cell = records.items[i].cell; k < 2; k++, cell = BN_MAX_CELLS) {
            add_to(&all[cell], light_of(r), r->exposure);
            add_to(&squares[cell], bn_square(light_of(r)) / r->exposure, r->exposure);
            add_to(&onward[cell], bn_square(r->bounce_light) / r->bounce.exposure,
                   r->bounce.exposure);
        }
    }
    float light[BN_MAX_CELLS];
    for (int cell = 0; cell < BN_MAX_CELLS; cell++)
        light[cell] = value_of(all[cell], all[BN_MAX_CELLS], records.count);
    double roots = 0, seen = 0;
    for (size_t i = 0; i < records.count; i++)
        if (!records.items[i].earlier) roots += sqrtf(sqrtf(light[records.items[i].cell])), seen++;
    float picture = bn_square(bn_square((float)(roots / fmax(seen, 1))));
    if (!(picture > 1e-20f)) return;
    for (int cell = 0; cell < BN_MAX_CELLS; cell++) {
        float own = bn_max(light[cell], TUNING.darkest_cell * picture);
        learned->importance[cell] = 1 / bn_max(own, sqrtf(own) * sqrtf(picture));
        learned->onward[cell] = sqrtf(value_of(onward[cell], onward[BN_MAX_CELLS], records.count));
        learned->branches[cell] =
            sqrtf(value_of(squares[cell], squares[BN_MAX_CELLS], records.count));
    }
    limit_branches(learned, records);
    float care = TUNING.usual_noise /
                 bn_clamp(noise_of(records, light), TUNING.least_noise, TUNING.usual_noise);
    for (int cell = 0; cell < BN_MAX_CELLS; cell++) {
        learned->importance[cell] *= care;
        learned->branches[cell] /= care;
    }
}

void bn_fit_sheltered(bn_learned *learned, bn_records records) {
    memset(learned->sheltered, learned->openings.count > 0, sizeof learned->sheltered);
    for (const bn_vertex_record *r = records.items; r < records.items + records.count; r++)
        if (bn_dot(r->sun, r->sun) > 0 &&
            !bn_targets_crossed(&learned->openings, r->position, r->sun))
            learned->sheltered[r->cell] = false;
}
