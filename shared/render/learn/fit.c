#include "shared/render/learn/fit.h"

#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/render/learn/levels.h"
#include "shared/render/learn/planes.h"
#include "shared/render/learn/target_fit.h"

static const struct {
    /* In typical lengths of a ray. */
    float normal_length, reach, plane_tolerance;
    /* See bn_target_evidence. */
    float least_gain, opening_padding, bright_padding;
    /* Brighter sky, over the mean, counts as this: the environment's own sample finds a sun. */
    float brightest_sky;
    float largest_share;  /* Of all the light, that one ray is believed to have brought. */
    float heaviest_visit; /* To a cell, over an average one. */
} TUNING = {
    .normal_length = 1,
    .reach = 12,
    .plane_tolerance = 0.01f,
    .least_gain = 0.01f,
    .opening_padding = 0.01f,
    .bright_padding = 0.02f,
    .brightest_sky = 4,
    .largest_share = 0.02f,
    .heaviest_visit = 30,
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

/* Cells are smaller where it is bright, so that a sunlit sill is told from the wall under it. */
void bn_fit_cells(bn_learned *learned, bn_records records) {
    bn_cell_visit *visits = bn_resize(NULL, records.count + 1, sizeof *visits);
    double total = 1e-30;
    for (size_t i = 0; i < records.count; i++) total += bn_record_total(&records.items[i]);
    float scale = (float)((double)records.count / total);
    for (size_t i = 0; i < records.count; i++) {
        const bn_vertex_record *record = &records.items[i];
        visits[i] =
            (bn_cell_visit){bn_cell_key_of(record->position, record->normal),
                            1 + bn_min(scale * bn_record_total(record), TUNING.heaviest_visit)};
    }
    bn_cells_build(&learned->cells, visits, records.count,
                   TUNING.normal_length * typical_length(records));
    free(visits);
}

void bn_fit_find_cells(const bn_learned *learned, bn_records records) {
    enum { AT_ONCE = 256 };
    for (size_t first = 0; first < records.count; first += AT_ONCE) {
        bn_vertex_record *some = records.items + first;
        size_t left = records.count - first;
        uint32_t count = left < AT_ONCE ? (uint32_t)left : AT_ONCE, cells[AT_ONCE];
        bn_cell_key keys[AT_ONCE];
        for (uint32_t i = 0; i < count; i++)
            keys[i] = bn_cell_key_of(some[i].position, some[i].normal);
        bn_cells_find(&learned->cells, keys, count, cells);
        for (uint32_t i = 0; i < count; i++) some[i].cell = cells[i];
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
    evidence.least_gain = TUNING.least_gain;
    evidence.reach = TUNING.reach * length;
    bn_targets_place(targets, &evidence);
    if (targets->count > 0) bn_targets_weigh(targets, evidence.rays, evidence.count);
}

void bn_fit_openings(bn_learned *learned, bn_records records, float even_radiance) {
    bn_levels_mark_importance(learned, records);
    bn_observation *rays = bn_resize(NULL, 2 * records.count + 1, sizeof *rays);
    size_t count = 0;
    for (size_t i = 0; i < records.count; i++) {
        const bn_vertex_record *record = &records.items[i];
        const bn_recorded_ray both[] = {record->bounce, record->sky_sample};
        for (size_t k = 0; k < BN_COUNT(both); k++) {
            float sky = bn_min(both[k].sky / even_radiance, TUNING.brightest_sky);
            count += observe(&rays[count], record, &both[k], both[k].exposure * sky);
        }
    }
    fit_targets(&learned->openings, records,
                (bn_target_evidence){rays, count, .padding = TUNING.opening_padding}, true);
    free(rays);
}

void bn_fit_bright(bn_learned *learned, bn_records records) {
    bn_levels_mark_importance(learned, records);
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
                (bn_target_evidence){rays, count, .padding = TUNING.bright_padding}, false);
    free(rays);
}

void bn_fit_sheltered(bn_learned *learned, bn_records records) {
    memset(learned->sheltered, learned->openings.count > 0, sizeof learned->sheltered);
    for (const bn_vertex_record *r = records.items; r < records.items + records.count; r++)
        if (bn_dot(r->sun, r->sun) > 0 &&
            !bn_targets_crossed(&learned->openings, r->position, r->sun))
            learned->sheltered[r->cell] = false;
}
