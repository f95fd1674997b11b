/* Scattered rays are cast, collect the light that they run into, and become the next vertices. */
#include "shared/render/path/emission.h"

enum { LOOK_AHEAD = 4 };

static void absorb(bn_path *path, const bn_sight *sight, float since) {
    if (!bn_sight_found(sight)) return;
    bool leaving = sight->material->factors.solid && sight->surface.back;
    const bn_material *medium = leaving ? sight->material : path->medium;
    if (!medium || !medium->absorbs) return;
    bn_vec3 depth = bn_scale(medium->absorption, since - sight->hit.distance);
    path->throughput = bn_mul(path->throughput, bn_v3(expf(depth.x), expf(depth.y), expf(depth.z)));
}

/* Chooses between passing straight through the surface and scattering at it. */
static bool passes(bn_path *path, const bn_bsdf *bsdf, bn_rng *rng) {
    float clear = bn_mean(bsdf->clear), chance = clear / (clear + bn_mean(bn_bsdf_albedo(bsdf)));
    bool through = bn_rng_float(rng) < chance;
    path->throughput = through ? bn_mul(path->throughput, bn_scale(bsdf->clear, 1 / chance))
                               : bn_scale(path->throughput, 1 / (1 - chance));
    return through;
}

static void pass_layers(bn_batch *batch, bn_path *path, bn_sight *sight) {
    bn_rng rng = bn_batch_rng(batch, path, BN_FOR_BOUNCE);
    while (bn_sight_found(sight) && !bn_is_black(sight->bsdf.clear) &&
           passes(path, &sight->bsdf, &rng)) {
        float since = sight->hit.distance;
        bn_sight_pass(sight, batch->shot->prepared);
        absorb(path, sight, since);
        bn_collect_emission(batch, path, sight, since);
    }
}

static void arrive(bn_batch *batch, bn_path *path, const bn_ray *ray, const bn_hit *hit) {
    bn_sight sight;
    bn_sight_from_surface(&sight, batch->shot->prepared, ray, hit, path->width, path->spread);
    absorb(path, &sight, 0);
    bn_collect_emission(batch, path, &sight, 0);
    if (bn_sight_found(&sight) && sight.material->see_through) pass_layers(batch, path, &sight);
    if (!bn_sight_found(&sight) || bn_shows_unlit(path, &sight)) return;
    if (batch->depth > batch->shot->bounces || !(path->halves & BN_INDIRECT_HALF)) return;
    if (bn_is_black(bn_bsdf_albedo(&sight.bsdf))) return;
    if (batch->shot->job->preview && bn_take_shortcut(batch, path, &sight)) return;
    bn_batch_add_vertex(batch, path, &sight);
}

void bn_advance(bn_batch *batch) {
    const bn_geometry *geometry = batch->shot->prepared->geometry;
    for (uint32_t i = 0; i < batch->ray_count; i++) {
        bn_hit hit = bn_bvh_nearest(geometry->bvh, &(bn_span){batch->rays[i], 0, INFINITY}, NULL);
        if (hit.part != BN_NO_PART)
            __builtin_prefetch(geometry->parts[hit.part].mesh->indices + 3 * (size_t)hit.triangle);
        batch->hits[i] = hit;
    }
    for (uint32_t i = 0; i < batch->ray_count; i++) {
        if (i + LOOK_AHEAD < batch->ray_count)
            bn_surface_prefetch(geometry, &batch->hits[i + LOOK_AHEAD]);
        arrive(batch, &batch->paths[batch->ray_paths[i]], &batch->rays[i], &batch->hits[i]);
    }
}
