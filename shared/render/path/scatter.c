/* Each vertex samples its BSDF for a new direction, and paths that carry little play roulette. */
#include "shared/render/path/stages.h"

enum { MAX_GLASS_FACES = 64 };

/* After a rough scattering, textures are read at least as blurred as a cone of this angle. */
static const float BLURRED_SPREAD = 1.0f / 64;
/* A path with less throughput plays roulette. */
static const float SAFE_THROUGHPUT = 0.5f;

BN_INLINE void put_bounce(bn_batch *batch, uint32_t lane, bn_bounce bounce) {
    const bn_vertices *vertices = &batch->vertices;
    bn_put(&batch->direction, lane, bounce.in);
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
    }
}

static float survival_chance(const bn_path *path, bn_vec3 throughput) {
    if (path->bounces == 0) return 1;
    return bn_min(bn_max_component(throughput) / SAFE_THROUGHPUT, 1);
}

/* Faces of solid glass use up no bounce, or a few panes would be black. */
static bool uses_bounce(const bn_batch *batch, const bn_path *path) {
    return !path->layered || !bn_bsdf_is_glass(&path->layered->bsdf) ||
           batch->depth - path->bounces >= MAX_GLASS_FACES;
}

/* Whether the ray that leaves a vertex could add anything. */
static bool has_purpose(const bn_batch *batch, const bn_path *path) {
    const bn_trace_params *params = batch->params;
    bool scatters_again = path->bounces <= params->bounces && path->halves & BN_INDIRECT_HALF;
    return scatters_again ||
           (params->world->lights.can_be_hit && bn_path_wants(path, batch->depth + 1));
}

/* A shading normal can send a ray to the wrong side of the triangle. Unless it may dip under it, it
 * is mirrored back. */
static bn_ray ray_from(const bn_batch *batch, uint32_t lane, bn_vec3 direction, bool through) {
    const bn_vertices *vertices = &batch->vertices;
    bn_vec3 facing = bn_get(&vertices->facing, lane);
    float height = bn_dot(direction, facing);
    bn_ray ray = {bn_vertex_exit(vertices, lane, direction), direction};
    if ((height < 0) == through || bn_vertex_dip(batch, lane, &ray) > 0) return ray;
    direction = bn_add_scaled(direction, facing, -2 * height);
    return (bn_ray){bn_vertex_exit(vertices, lane, direction), direction};
}

static void queue_ray(bn_batch *batch, uint32_t lane) {
    bn_path *path = &batch->paths[batch->vertices.path[lane]];
    bn_vec3 throughput = bn_get(&batch->weight, lane), direction = bn_get(&batch->direction, lane);
    float chance = survival_chance(path, throughput);
    path->bounces += uses_bounce(batch, path);
    if (bn_is_black(throughput) || batch->spare[1][lane] >= chance || !has_purpose(batch, path))
        return;
    path->throughput = bn_scale(throughput, 1 / chance);
    path->pdf = batch->pdf[lane];
    if (batch->depth == 0) path->diffuse_share = bn_get(&batch->diffuse_share, lane);

    bool through = bn_dot(direction, bn_get(&batch->vertices.normal, lane)) < 0, diffused = false;
    bn_path_leave(path, through, &path->media, &diffused);
    if (path->pdf > 0) {
        path->blurred = true;
        path->diffused = diffused;
        path->cone.spread = bn_max(path->cone.spread, bn_min(BLURRED_SPREAD, 1 / path->pdf));
    }
    batch->ray_paths[batch->ray_count] = batch->vertices.path[lane];
    batch->rays[batch->ray_count++] = ray_from(batch, lane, direction, through);
}

void bn_scatter(bn_batch *batch) {
    bn_batch_draw(batch, BN_FOR_BOUNCE, batch->vertex_count);
    sample_opaque(batch);
    sample_layered(batch);
    batch->ray_count = 0;
    for (uint32_t lane = 0; lane < batch->vertex_count; lane++)
        if (batch->vertices.continues[lane] > 0) queue_ray(batch, lane);
}
