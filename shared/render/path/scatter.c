/* Each vertex samples its BSDF for a new direction, and paths that carry little play roulette. */
#include "shared/render/path/stages.h"

/* After a rough scattering, textures are read at least as blurred as a cone of this angle. */
static const float BLURRED_SPREAD = 1.0f / 64;
/* A path with less throughput plays roulette. */
static const float SAFE_THROUGHPUT = 0.5f;

BN_INLINE void put_bounce(bn_batch *batch, uint32_t lane, bn_bounce bounce) {
    const bn_vertices *vertices = &batch->vertices;
    /* A shading normal can send a ray to the wrong side of the triangle: it is mirrored back. */
    bn_vec3 facing = bn_get(&vertices->facing, lane);
    float height = bn_dot(bounce.in, facing);
    float excess = height * bn_dot(bounce.in, bn_get(&vertices->normal, lane)) < 0 ? 2 * height : 0;
    bn_put(&batch->direction, lane, bn_add_scaled(bounce.in, facing, -excess));

    bn_vec3 weight = bn_add(bounce.diffuse, bounce.glossy);
    bn_put(&batch->weight, lane, bn_mul(weight, bn_get(&vertices->throughput, lane)));
    bn_put(&batch->diffuse_share, lane, bn_ratio(bounce.diffuse, weight));
    batch->pdf[lane] = bounce.pdf;
}

BN_KERNEL(sample_opaque, bn_batch *batch, batch) {
    const bn_vertices *vertices = &batch->vertices;
    for (uint32_t i = 0, end = bn_lanes_padded(batch->vertex_count); i < end; i++) {
        bn_frame frame = bn_frame_around(bn_get(&vertices->normal, i));
        bn_opaque lobes = bn_vertex_lobes(vertices, i);
        bn_bounce bounce = bn_opaque_sample(&lobes, bn_into_frame(frame, bn_get(&vertices->out, i)),
                                            (bn_vec2){batch->u[i], batch->v[i]});
        bounce.in = bn_out_of_frame(frame, bounce.in);
        put_bounce(batch, i, bounce);
    }
}

static void sample_layered(bn_batch *batch) {
    for (uint32_t i = 0; i < batch->layered_count; i++) {
        const bn_layered_vertex *vertex = &batch->layered[i];
        uint32_t lane = vertex->lane;
        bn_vec2 u = {batch->u[lane], batch->v[lane]};
        put_bounce(batch, lane, bn_bsdf_sample(&vertex->bsdf, u, batch->spare[0][lane]));
        if (bn_dot(bn_get(&batch->direction, lane), bn_get(&batch->vertices.facing, lane)) < 0)
            batch->paths[batch->vertices.path[lane]].medium = vertex->behind;
    }
}

static float survival_chance(const bn_batch *batch, bn_vec3 throughput) {
    if (batch->depth == 0) return 1;
    return bn_min(bn_max_component(throughput) / SAFE_THROUGHPUT, 1);
}

/* Whether the ray that leaves a vertex could add anything. */
static bool has_purpose(const bn_batch *batch, const bn_path *path) {
    const bn_trace_params *params = batch->params;
    bool scatters_again = batch->depth < params->bounces && path->halves & BN_INDIRECT_HALF;
    return scatters_again ||
           (params->world->lights.can_be_hit && bn_path_wants(path, batch->depth + 1));
}

static void queue_ray(bn_batch *batch, uint32_t lane) {
    bn_path *path = &batch->paths[batch->vertices.path[lane]];
    bn_vec3 throughput = bn_get(&batch->weight, lane), direction = bn_get(&batch->direction, lane);
    float chance = survival_chance(batch, throughput);
    if (bn_is_black(throughput) || batch->spare[1][lane] >= chance || !has_purpose(batch, path))
        return;
    path->throughput = bn_scale(throughput, 1 / chance);
    path->pdf = batch->pdf[lane];
    path->blurred |= path->pdf > 0;
    if (path->pdf > 0)
        path->cone.spread = bn_max(path->cone.spread, bn_min(BLURRED_SPREAD, 1 / path->pdf));
    if (batch->depth == 0) path->diffuse_share = bn_get(&batch->diffuse_share, lane);
    batch->ray_paths[batch->ray_count] = batch->vertices.path[lane];
    batch->rays[batch->ray_count++] =
        (bn_ray){bn_vertex_exit(&batch->vertices, lane, direction), direction};
}

void bn_scatter(bn_batch *batch) {
    bn_batch_draw(batch, BN_FOR_BOUNCE, batch->vertex_count);
    sample_opaque(batch);
    sample_layered(batch);
    batch->ray_count = 0;
    for (uint32_t lane = 0; lane < batch->vertex_count; lane++)
        if (batch->vertices.continues[lane] > 0) queue_ray(batch, lane);
}
