#include "shared/render/path/batch.h"

#include "shared/base/memory.h"

bn_trace_params bn_trace_params_of(const bn_world *world, const Bn__RenderSpec *spec,
                                   const bn_job *job) {
    const Bn__Sampling *sampling = spec->sampling;
    bn_camera camera =
        bn_camera_make(spec->camera, &world->geometry->origin, job->width, job->height);
    return (bn_trace_params){
        .world = world,
        .job = job,
        .camera = bn_camera_shifted(camera, job->jitter),
        .bounces = sampling->bounces,
        .seed = sampling->seed,
        .meter = sampling->meter,
        .sensors = sampling->n_grids > 0 ? sampling : NULL,
    };
}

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
    vertices->survival[lane] = continues(batch, path, bsdf);
    vertices->carried[lane] = bn_max_component(bn_mul(path->throughput, bn_bsdf_albedo(bsdf)));
    bn_put(&vertices->throughput, lane, path->throughput);

    path->receiver_normal = bn_bsdf_transmits(bsdf) ? bn_splat(0) : bsdf->normal;
    bn_put(&vertices->receiver_normal, lane, path->receiver_normal);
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

static void copy_vector(bn_vectors *array, uint32_t to, uint32_t from) {
    bn_put(array, to, bn_get(array, from));
}

void bn_batch_add_branch(bn_batch *batch, uint32_t lane, uint32_t number) {
    bn_vertices *v = &batch->vertices;
    uint32_t to = batch->vertex_count++;
    bn_path *path = &batch->paths[batch->path_count];
    *path = batch->paths[v->path[lane]];
    path->spare_branches = 0;
    path->pixel =
        (uint32_t)bn_mix64((uint64_t)(batch->depth * BN_MAX_BRANCHES + number) << 32 | path->pixel);
    v->path[to] = batch->path_count++;
    v->pixel[to] = path->pixel;
    v->sample[to] = path->sample;
    v->cell[to] = v->cell[lane];
    copy_vector(&v->position, to, lane);
    copy_vector(&v->facing, to, lane);
    copy_vector(&v->normal, to, lane);
    copy_vector(&v->out, to, lane);
    copy_vector(&v->receiver_normal, to, lane);
    copy_vector(&v->diffuse, to, lane);
    copy_vector(&v->f0, to, lane);
    copy_vector(&v->f90, to, lane);
    copy_vector(&v->throughput, to, lane);
    float *floats[] = {v->margin, v->alpha, v->gloss_chance, v->carried, v->survival};
    for (size_t i = 0; i < BN_COUNT(floats); i++) floats[i][to] = floats[i][lane];
    if (!path->layered) return;
    bn_layered_vertex *layered = &batch->layered[batch->layered_count++];
    *layered = *path->layered;
    layered->lane = to;
    path->layered = layered;
}
