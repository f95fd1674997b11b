/* Training runs in rounds, each traced with what the last ones taught: first the openings, so that
 * the light of the sky is not noise; then the bright places; and then those again, more exactly,
 * from rays that were aimed at them. Where only a few paths find the light, larger rounds follow.
 */
#include "shared/render/path/training.h"

#include <stdlib.h>
#include <string.h>

#include "shared/base/cancel.h"
#include "shared/base/memory.h"
#include "shared/render/learn/fit.h"
#include "shared/render/learn/levels.h"
#include "shared/render/path/integrator.h"

enum {
    LIT_ROUNDS = 2,
    MOST_LIT_ROUNDS = 6,
    RECORDS_PER_BATCH = 8 * BN_BATCH_SAMPLES,
    ENVIRONMENT_PROBES = 16
};

static const struct {
    float paths_per_side; /* In a round, for each pixel of the side of a square picture. */
    float most_paths;
    /* If the indirect light is as if fewer than this share of the paths had brought it all, the
     * next round is so many times larger, up to a limit. */
    float rare_share;
    uint32_t growth, most_batches;
    uint32_t most_bounces;
    uint32_t seed; /* Far from those that people choose, so that no picture repeats these paths. */
    /* An environment is peaked if so much of its light has so high a density. */
    float peak_share, peak_density;
} TUNING = {
    .paths_per_side = 12,
    .most_paths = 16384,
    .rare_share = 1.0f / 150,
    .growth = 4,
    .most_batches = 256,
    .most_bounces = 5,
    .seed = 0x9e3779b9,
    .peak_share = 0.08f,
    .peak_density = 1,
};

typedef struct {
    bn_trace_params params;
    bn_job job;
    bn_pool *pool;
    const atomic_bool *cancel;
    float pixels; /* Of the picture. */
    uint32_t batches, packets_traced;
    bn_recording *recordings; /* For each batch of a round. */
    bn_records records;       /* Of all rounds. */
    double group_light[BN_MAX_GROUPS];
} trainer;

/* The camera's picture is made so small that a round covers it; sensors are strided over. */
static bn_packet packet_at(const trainer *t, uint32_t index) {
    uint32_t columns = (t->job.width + BN_BLOCK_SIDE - 1) / BN_BLOCK_SIDE;
    uint64_t blocks = (uint64_t)columns * ((t->job.height + BN_BLOCK_SIDE - 1) / BN_BLOCK_SIDE);
    uint32_t packets = t->batches * BN_BATCH_PACKETS, block = (uint32_t)(index * blocks / packets);
    return (bn_packet){block % columns * BN_BLOCK_SIDE, block / columns * BN_BLOCK_SIDE,
                       t->packets_traced + (blocks < packets ? index : 0)};
}

static void trace_batch(void *context, size_t index, uint32_t thread) {
    trainer *t = context;
    if (bn_cancelled(t->cancel)) return;
    bn_packet packets[BN_BATCH_PACKETS];
    for (uint32_t i = 0; i < BN_BATCH_PACKETS; i++)
        packets[i] = packet_at(t, (uint32_t)index * BN_BATCH_PACKETS + i);
    bn_trace_params params = t->params;
    params.recording = &t->recordings[index];
    bn_integrate(bn_thread_batch(), &params, packets, BN_BATCH_PACKETS);
}

/* Each vertex gets the light of those after it. */
static void pass_light_back(bn_vertex_record *records, size_t count) {
    for (bn_vertex_record *r = records + count; r-- > records;)
        if (r->earlier) (r - r->earlier)->bounce_light += r->sampled_light + r->bounce_light;
}

static bool trace_round(trainer *t) {
    bn_records *all = &t->records;
    t->recordings = bn_resize(t->recordings, t->batches, sizeof *t->recordings);
    all->items = bn_resize(all->items, all->count + (size_t)t->batches * RECORDS_PER_BATCH,
                           sizeof *all->items);
    for (size_t i = 0; i < t->batches; i++)
        t->recordings[i] =
            (bn_recording){all->items + all->count + i * RECORDS_PER_BATCH, RECORDS_PER_BATCH,
                           .group_weights = t->params.learned->group_weights};
    bn_pool_run(t->pool, t->batches, trace_batch, t);
    for (const bn_recording *r = t->recordings; r < t->recordings + t->batches; r++) {
        pass_light_back(r->records, r->count);
        memmove(all->items + all->count, r->records, r->count * sizeof *r->records);
        all->count += r->count;
        for (int group = 0; group < BN_MAX_GROUPS; group++)
            t->group_light[group] += r->group_light[group];
    }
    t->packets_traced += t->batches * BN_BATCH_PACKETS;
    return !bn_cancelled(t->cancel) && all->count > 0;
}

/* Returns its mean radiance. */
static float probe_environment(const bn_environment *environment, bn_learned *learned) {
    float light = 0, peaked = 0, share = 1.0f / (ENVIRONMENT_PROBES * ENVIRONMENT_PROBES);
    for (int row = 0; row < ENVIRONMENT_PROBES; row++)
        for (int column = 0; column < ENVIRONMENT_PROBES; column++) {
            bn_vec2 u = {((float)column + 0.5f) / ENVIRONMENT_PROBES,
                         ((float)row + 0.5f) / ENVIRONMENT_PROBES};
            bn_dome_place place = bn_environment_choose(environment, u);
            bn_far_light far = bn_environment_at(environment, &place);
            if (far.pdf > 0) light += share * bn_mean(far.radiance) / far.pdf;
            if (far.pdf > TUNING.peak_density) peaked += share;
        }
    learned->peaked_environment = peaked > TUNING.peak_share;
    return bn_max(light / (4 * BN_PI), 1e-30f);
}

/* A group that no path found may be a small, bright one: it counts as the faintest that was. */
static void weigh_groups(const trainer *t, bn_learned *learned) {
    double most = 1e-30, least = INFINITY;
    for (uint32_t group = 0; group < t->job.groups; group++) {
        most = fmax(most, t->group_light[group]);
        if (t->group_light[group] > 0) least = fmin(least, t->group_light[group]);
    }
    for (uint32_t group = 0; group < t->job.groups; group++) {
        double light = t->group_light[group] > 0 ? t->group_light[group] : fmin(least, most);
        learned->group_weights[group] = bn_clamp((float)(most / light), 1, 1e12f);
    }
}

static bool is_light_rare(bn_records records) {
    double sum = 0, squares = 0, paths = 0;
    for (const bn_vertex_record *r = records.items; r < records.items + records.count; r++) {
        if (r->earlier) continue;
        sum += r->bounce_light;
        squares += (double)r->bounce_light * r->bounce_light;
        paths++;
    }
    return sum * sum < TUNING.rare_share * paths * squares;
}

/* A round never costs more than a sample of the picture. */
static void grow_rounds(trainer *t) {
    uint32_t most = (uint32_t)bn_min(t->pixels / BN_BATCH_SAMPLES, (float)TUNING.most_batches);
    t->batches = MAX(t->batches, MIN(TUNING.growth * t->batches, most));
}

static void run_rounds(trainer *t, bn_learned *learned) {
    const bn_environment *environment = &t->params.world->lights.environment;
    float sky = environment->dome ? probe_environment(environment, learned) : 0;
    size_t first_lit = 0; /* Records before this have too noisy light, or unweighted. */
    if (sky > 0 || t->job.groups > 1) {
        if (!trace_round(t)) return;
        first_lit = t->records.count;
        bn_fit_cells(learned, t->records);
        bn_fit_find_cells(learned, t->records);
        if (sky > 0) bn_fit_openings(learned, t->records, sky);
    }
    weigh_groups(t, learned);
    bool afresh = true; /* Cells and openings are fitted when a round has shown far more. */
    for (int round = 0; round < MOST_LIT_ROUNDS; round++) {
        if (!trace_round(t)) return;
        bn_records lit = {t->records.items + first_lit, t->records.count - first_lit};
        if (afresh) bn_fit_cells(learned, lit);
        bn_fit_find_cells(learned, afresh ? t->records : lit);
        bn_levels_fit(learned, lit);
        if (sky > 0 && afresh) bn_fit_openings(learned, t->records, sky);
        bn_fit_bright(learned, lit);
        afresh = round + 1 >= LIT_ROUNDS;
        if (afresh && !is_light_rare(lit)) break;
        if (afresh) grow_rounds(t);
    }
    bn_fit_sheltered(learned, t->records);
}

bool bn_train(const bn_world *world, bn_pool *pool, const Bn__RenderSpec *spec,
              const atomic_bool *cancel, bn_learned *out) {
    const Bn__Sampling *sampling = spec->sampling;
    float pixels = (float)sampling->width * (float)sampling->height;
    float paths = bn_min(TUNING.paths_per_side * sqrtf(pixels), TUNING.most_paths);
    float scale = sampling->n_grids > 0 ? 1 : bn_min(sqrtf(paths / pixels), 1);
    uint32_t width = (uint32_t)ceilf((float)sampling->width * scale);
    uint32_t height = (uint32_t)ceilf((float)sampling->height * scale);
    trainer t = {
        .job = {width,
                height,
                {0, 0, width, height},
                .halves = BN_BOTH_HALVES,
                .groups = world->groups},
        .pool = pool,
        .cancel = cancel,
        .pixels = pixels,
        .batches = (uint32_t)ceilf(paths / BN_BATCH_SAMPLES),
    };
    t.params = bn_trace_params_of(world, spec, &t.job);
    t.params.bounces = MIN(t.params.bounces, TUNING.most_bounces);
    t.params.seed = TUNING.seed;
    t.params.learned = out;
    memset(out, 0, sizeof *out);
    run_rounds(&t, out);
    if (!bn_learned_check(out)) memset(out, 0, sizeof *out);
    free(t.recordings);
    free(t.records.items);
    return !bn_cancelled(cancel);
}
