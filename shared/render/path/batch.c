#include "shared/render/path/batch.h"

#include <string.h>

/* No sample is brighter, so that a sum of squares stays finite. */
static const float BRIGHTEST = 1e15f;

typedef struct {
    bn_batch *batch;
    bn_dimensions dimensions;
    uint32_t count;
} drawing;

BN_KERNEL(draw, const drawing *work, work) {
    bn_batch *batch = work->batch;
    bn_dimensions dimensions = work->dimensions;
    for (uint32_t i = 0, end = bn_lanes_padded(work->count); i < end; i++) {
        bn_vec2 point =
            bn_sampler_point(dimensions, batch->vertices.pixel[i], batch->vertices.sample[i]);
        batch->u[i] = point.x;
        batch->v[i] = point.y;
    }
}

static uint32_t pair_for(const bn_batch *batch, bn_purpose purpose) {
    return batch->depth * BN_PURPOSE_COUNT + purpose;
}

void bn_batch_draw(bn_batch *batch, bn_purpose purpose, uint32_t count) {
    draw(&(drawing){batch, bn_sampler_dimensions(batch->shot->seed, pair_for(batch, purpose)),
                    count});
}

bn_rng bn_batch_rng(const bn_batch *batch, const bn_path *path, bn_purpose purpose) {
    uint64_t use = (uint64_t)batch->shot->seed << 32 | pair_for(batch, purpose);
    return bn_rng_seed(bn_mix64(use) ^ ((uint64_t)path->pixel << 32 | path->sample));
}

/* A preview saves the ray by which a dull surface would look for lights, if it has no other use. */
static bool continues(const bn_batch *batch, const bn_path *path, const bn_bsdf *bsdf) {
    return !batch->shot->job->preview || path->halves & BN_INDIRECT_HALF || !bn_bsdf_is_dull(bsdf);
}

void bn_batch_add_vertex(bn_batch *batch, bn_path *path, const bn_sight *sight) {
    const bn_bsdf *bsdf = &sight->bsdf;
    bn_vertices *vertices = &batch->vertices;
    uint32_t lane = batch->vertex_count++;
    vertices->path[lane] = (uint32_t)(path - batch->paths);
    vertices->pixel[lane] = path->pixel;
    vertices->sample[lane] = path->sample;
    bn_put(&vertices->position, lane, sight->surface.position);
    bn_put(&vertices->facing, lane, sight->surface.facing);
    vertices->margin[lane] = sight->surface.margin;
    bn_put(&vertices->normal, lane, bsdf->normal);
    bn_put(&vertices->out, lane, bsdf->out);
    bn_put(&vertices->diffuse, lane, bsdf->base.diffuse);
    bn_put(&vertices->f0, lane, bsdf->base.f0);
    bn_put(&vertices->f90, lane, bsdf->base.f90);
    vertices->alpha[lane] = bsdf->base.alpha;
    vertices->gloss_chance[lane] = bsdf->base.gloss_chance;
    vertices->continues[lane] = continues(batch, path, bsdf);
    bn_put(&vertices->throughput, lane, path->throughput);

    path->receiver_normal = bn_bsdf_transmits(bsdf) ? bn_splat(0) : bsdf->normal;
    path->width = sight->width + sight->spread * sight->hit.distance;
    path->spread = sight->spread;
    if (!bsdf->layered) return;
    const bn_material *behind = path->medium;
    if (sight->material->factors.solid) behind = sight->surface.back ? NULL : sight->material;
    batch->layered[batch->layered_count++] = (bn_layered_vertex){lane, *bsdf, behind};
}

BN_INLINE float settle_light(bn_batch *batch, bn_channel channel, uint32_t slot) {
    float *red = &batch->planes[channel][slot], *green = &batch->planes[channel + 1][slot];
    float *blue = &batch->planes[channel + 2][slot];
    *red = bn_clamp(*red, 0, BRIGHTEST); /* This also turns NaN into 0. */
    *green = bn_clamp(*green, 0, BRIGHTEST);
    *blue = bn_clamp(*blue, 0, BRIGHTEST);
    return bn_square(bn_luminance(bn_v3(*red, *green, *blue)));
}

BN_KERNEL(finish_samples, bn_batch *batch, batch) {
    for (uint32_t slot = 0; slot < BN_BATCH_SAMPLES; slot++) {
        settle_light(batch, BN_EMISSION, slot);
        batch->planes[BN_DIRECT_SQUARED][slot] = settle_light(batch, BN_DIRECT, slot);
        batch->planes[BN_DIFFUSE_SQUARED][slot] = settle_light(batch, BN_DIFFUSE, slot);
        batch->planes[BN_GLOSSY_SQUARED][slot] = settle_light(batch, BN_GLOSSY, slot);
    }
}

static void draw_choices(bn_batch *batch) {
    bn_batch_draw(batch, BN_FOR_CHOICES, batch->vertex_count);
    memcpy(batch->spare[0], batch->u, batch->vertex_count * sizeof(float));
    memcpy(batch->spare[1], batch->v, batch->vertex_count * sizeof(float));
}

void bn_batch_trace(bn_batch *batch, const bn_shot *shot, const bn_packet *packets,
                    uint32_t count) {
    batch->shot = shot;
    batch->depth = batch->path_count = batch->vertex_count = batch->layered_count =
        batch->lesson_count = 0;
    memset(batch->planes, 0, sizeof batch->planes);
    bn_launch(batch, packets, count);
    while (batch->vertex_count > 0) {
        draw_choices(batch);
        bn_illuminate(batch);
        bn_scatter(batch);
        batch->depth++;
        batch->vertex_count = batch->layered_count = 0;
        bn_advance(batch);
    }
    bn_teach_cache(batch);
    finish_samples(batch);
}
