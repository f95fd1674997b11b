#include "shared/render/path/batch.h"

typedef struct {
    bn_batch *batch;
    bn_dimensions dimensions;
    uint32_t count;
} draw_work;

BN_KERNEL(draw, const draw_work *work, work) {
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
    draw(&(draw_work){batch, bn_sampler_dimensions(batch->params->seed, pair_for(batch, purpose)),
                      count});
}

bn_rng bn_batch_rng(const bn_batch *batch, const bn_path *path, bn_purpose purpose) {
    uint64_t use = (uint64_t)batch->params->seed << 32 | pair_for(batch, purpose);
    return bn_rng_seed(bn_mix64(use) ^ ((uint64_t)path->pixel << 32 | path->sample));
}

/* A preview saves the ray by which a dull surface would look for lights, if it has no other use. */
static bool continues(const bn_batch *batch, const bn_path *path, const bn_bsdf *bsdf) {
    return !batch->params->job->preview || path->halves & BN_INDIRECT_HALF ||
           !bn_bsdf_is_dull(bsdf);
}

static void set_media(bn_path *path, const bn_ray_cursor *cursor) {
    path->media = cursor->media;
    /* A ray that crossed glass unbent stays so when a face of it reflects the ray. */
    if (path->media.count == 0 || cursor->material->solid_glass) return;
    bn_media_redirect(&path->media);
    /* Glass that lies on a table has a film of air under it, and traps none of the table's light.
     */
    if (cursor->layers.touched) path->media.ray_index = 1;
}

void bn_batch_add_vertex(bn_batch *batch, bn_path *path, const bn_ray_cursor *cursor) {
    const bn_bsdf *bsdf = &cursor->bsdf;
    bn_vertices *vertices = &batch->vertices;
    uint32_t lane = batch->vertex_count++;
    vertices->path[lane] = (uint32_t)(path - batch->paths);
    vertices->pixel[lane] = path->pixel;
    vertices->sample[lane] = path->sample;
    bn_put(&vertices->position, lane, cursor->surface.position);
    bn_put(&vertices->facing, lane, cursor->surface.facing);
    vertices->margin[lane] = cursor->surface.margin;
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
    path->cone = bn_cone_at(cursor->cone, cursor->hit.distance);
    bool may_dip = cursor->surface.point.part->mesh->normals && !bn_bsdf_transmits(bsdf);
    path->smooth_part = may_dip ? cursor->surface.point.part : NULL;
    path->smooth_normal = cursor->surface.normal;
    set_media(path, cursor);
    path->layered = NULL;
    if (!bsdf->layered) return;
    bn_layered_vertex *layered = &batch->layered[batch->layered_count++];
    *layered =
        (bn_layered_vertex){lane, *bsdf, bsdf->chances[BN_LOBE_GLASS] > 0, cursor->surface.back};
    if (layered->solid) layered->beyond = cursor->beyond;
    path->layered = layered;
}
