/* Each vertex aims at a bright place or samples its BSDF, and paths that carry little play
 * roulette. */
#include <string.h>

#include "shared/render/path/stages.h"

enum { MAX_GLASS_FACES = 64 };

/* After a rough scattering, textures are read at least as blurred as a cone of this angle. */
static const float BLURRED_SPREAD = 1.0f / 64;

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
        bn_vec3 out = bn_into_frame(frame, bn_get(&vertices->out, i));
        bn_opaque_choice own = bn_opaque_choose(&lobes, out, (bn_vec2){batch->u[i], batch->v[i]});
        bool aimed = batch->bright.density[i] > 0;
        bn_vec3 in = bn_select(aimed, bn_into_frame(frame, bn_get(&batch->direction, i)), own.in);
        bn_bounce bounce = bn_opaque_weigh(&lobes, out, in, own.sharp & !aimed);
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

/* The factor on the weight that the BSDF alone gives: its density over that of the mixture. */
static float guidance_at(const bn_batch *batch, uint32_t lane) {
    if (!bn_batch_is_guided(batch)) return 1;
    float pdf = batch->pdf[lane], aimed = pdf > 0 ? batch->bright.density[lane] / pdf : 0;
    return 1 / (1 - batch->bright.total[lane] + aimed);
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
    float chance = batch->vertices.survival[lane];
    path->bounces += uses_bounce(batch, path);
    float own_pdf = batch->pdf[lane];
    if (bn_is_black(throughput) || batch->spare[1][lane] >= chance || !has_purpose(batch, path))
        return;
    path->throughput = bn_scale(throughput, guidance_at(batch, lane) / chance);
    path->pdf = own_pdf * chance;
    bool openings = bn_batch_has_openings(batch);
    path->opening_pdf = openings ? batch->openings.density[lane] : 0;
    path->dome_share = openings ? bn_batch_dome_share(batch, lane) : 1;
    if (path->record && path->pdf > 0)
        path->record->bounce = (bn_recorded_ray){direction, bn_mean(path->throughput)};
    if (batch->depth == 0) path->diffuse_share = bn_get(&batch->diffuse_share, lane);

    bool through = bn_dot(direction, bn_get(&batch->vertices.normal, lane)) < 0, diffused = false;
    bn_path_leave(path, through, &path->media, &diffused);
    if (path->pdf > 0) {
        path->blurred = true;
        path->diffused = diffused;
        path->cone.spread = bn_max(path->cone.spread, bn_min(BLURRED_SPREAD, 1 / own_pdf));
    }
    batch->ray_paths[batch->ray_count] = batch->vertices.path[lane];
    batch->rays[batch->ray_count++] =
        (bn_span){ray_from(batch, lane, direction, through), 0, INFINITY};
}

void bn_scatter(bn_batch *batch) {
    bn_batch_draw(batch, BN_FOR_BOUNCE, batch->vertex_count);
    if (bn_batch_is_guided(batch))
        bn_mixture_sample(&batch->bright, batch->u, batch->v, &batch->direction);
    else
        memset(batch->bright.density, 0, batch->vertex_count * sizeof(float));
    sample_opaque(batch);
    sample_layered(batch);
    if (bn_batch_is_guided(batch)) bn_mixture_density(&batch->bright, &batch->direction, true);
    if (bn_batch_has_openings(batch))
        bn_mixture_density(&batch->openings, &batch->direction, false);
    batch->ray_count = 0;
    for (uint32_t lane = 0; lane < batch->vertex_count; lane++)
        if (batch->vertices.survival[lane] > 0) queue_ray(batch, lane);
}
