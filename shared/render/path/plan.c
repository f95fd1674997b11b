/* Before its vertices are lit, a batch decides by what has been learned how much work each is
 * worth, and where it will aim. A path is judged by the light that it is likely to add to its
 * pixel: if that is much it splits, and if it is little it plays roulette. */
#include "shared/render/path/stages.h"

static const struct {
    float worth_a_ray; /* A path that is likely to add less of its pixel's light plays roulette. */
    float least_survival;
    float safe_throughput; /* Where nothing has been learned, a path with less plays roulette. */
    /* The most of their samples that vertices aim at targets, in case those are wrong. */
    float most_for_openings, most_for_bright;
} TUNING = {
    .worth_a_ray = 0.9f,
    .least_survival = 0.1f,
    .safe_throughput = 0.5f,
    .most_for_openings = 0.95f,
    .most_for_bright = 0.6f,
};

static void find_cells(bn_batch *batch, const bn_learned *learned) {
    bn_vertices *vertices = &batch->vertices;
    for (uint32_t i = 0; i < batch->vertex_count; i++)
        batch->cell_keys[i] =
            bn_cell_key_of(bn_get(&vertices->position, i), bn_get(&vertices->normal, i));
    bn_cells_find(&learned->cells, batch->cell_keys, batch->vertex_count, vertices->cell);
}

/* The few paths that land on a bright place make most of the noise. */
static void split(bn_batch *batch, uint32_t lane, bn_path *path, float wanted) {
    uint32_t branches = (uint32_t)bn_min(wanted, (float)path->spare_branches + 1);
    if (branches <= 1) return;
    path->spare_branches -= branches - 1;
    path->throughput = bn_scale(path->throughput, 1 / (float)branches);
    bn_put(&batch->vertices.throughput, lane, path->throughput);
    batch->vertices.carried[lane] /= (float)branches;
    for (uint32_t i = 1; i < branches; i++) bn_batch_add_branch(batch, lane, i);
}

/* A path has the importance of the first place that it sees in no mirror. */
static void split_paths(bn_batch *batch, const bn_learned *learned) {
    const bn_vertices *vertices = &batch->vertices;
    for (uint32_t i = 0, unsplit = batch->vertex_count; i < unsplit; i++) {
        bn_path *path = &batch->paths[vertices->path[i]];
        const bn_cell_level *level = &learned->levels[vertices->cell[i]];
        if (path->blurred) {
            split(batch, i, path, vertices->carried[i] * level->branches * path->importance);
            continue;
        }
        path->importance = bn_level_importance(level, vertices->carried[i]);
        path->spare_branches = BN_MAX_BRANCHES - 1;
    }
}

/* It is settled before lights are sampled, so that their samples can make up for it. */
static void set_survival(bn_batch *batch, const bn_learned *learned) {
    bn_vertices *vertices = &batch->vertices;
    for (uint32_t i = 0; i < batch->vertex_count; i++) {
        const bn_path *path = &batch->paths[vertices->path[i]];
        if (path->bounces == 0) continue;
        float carried = vertices->carried[i], chance = carried / TUNING.safe_throughput;
        if (learned && path->blurred && path->importance > 0) {
            float light = carried * learned->levels[vertices->cell[i]].onward * path->importance;
            chance = bn_max(light / TUNING.worth_a_ray, bn_min(carried, TUNING.least_survival));
        }
        vertices->survival[i] *= bn_min(chance, 1);
    }
}

static void record_vertices(bn_batch *batch, bn_recording *recording) {
    const bn_vertices *vertices = &batch->vertices;
    for (uint32_t i = 0; i < batch->vertex_count; i++) {
        bn_path *path = &batch->paths[vertices->path[i]];
        const bn_vertex_record *earlier = path->blurred ? path->record : NULL;
        path->record = NULL;
        if (recording->count == recording->capacity) continue;
        path->record = &recording->records[recording->count++];
        *path->record = (bn_vertex_record){
            .position = bn_get(&vertices->position, i),
            .normal = bn_get(&vertices->normal, i),
            .facing = bn_get(&vertices->facing, i),
            .earlier = earlier ? (uint32_t)(path->record - earlier) : 0,
            .exposure = vertices->carried[i],
        };
    }
}

static void weigh_targets(bn_batch *batch, const bn_learned *learned) {
    const bn_vertices *vertices = &batch->vertices;
    bn_target_receivers receivers = {batch->vertex_count, &vertices->position,
                                     &vertices->receiver_normal, vertices->cell};
    if (bn_batch_has_openings(batch)) {
        for (uint32_t i = 0; i < batch->vertex_count; i++)
            batch->openings.total[i] = TUNING.most_for_openings;
        bn_mixture_weigh(&batch->openings, &learned->openings, receivers);
    }
    if (!bn_batch_is_guided(batch)) return;
    /* A narrow lobe knows best where its light comes from. */
    for (uint32_t i = 0; i < batch->vertex_count; i++) {
        float narrow = vertices->gloss_chance[i] * (1 - bn_min(2 * vertices->alpha[i], 1));
        batch->bright.total[i] = TUNING.most_for_bright * (1 - narrow);
    }
    for (uint32_t i = 0; i < batch->layered_count; i++)
        batch->bright.total[batch->layered[i].lane] = 0;
    bn_mixture_weigh(&batch->bright, &learned->bright, receivers);
}

void bn_plan(bn_batch *batch) {
    const bn_learned *learned = batch->params->learned;
    if (learned) {
        find_cells(batch, learned);
        split_paths(batch, learned);
        weigh_targets(batch, learned);
    }
    set_survival(batch, learned);
    if (batch->params->recording) record_vertices(batch, batch->params->recording);
}
