/* Scattered rays are cast, collect the light that they run into, and become the next vertices. */
#include "shared/render/path/cache_lookup.h"
#include "shared/render/path/emission.h"
#include "shared/render/path/stages.h"

static void absorb(bn_path *path, const bn_ray_cursor *cursor, float since) {
    if (bn_cursor_found(cursor) && (cursor->media.count > 0 || cursor->material->absorbs))
        path->throughput = bn_mul(path->throughput, bn_cursor_transmittance(cursor, since));
}

/* Chooses between passing straight through the surface and scattering at it. */
static bool passes(bn_path *path, const bn_bsdf *bsdf, bn_rng *rng) {
    float clear = bn_mean(bsdf->clear), chance = clear / (clear + bn_mean(bn_bsdf_albedo(bsdf)));
    bool through = bn_rng_float(rng) < chance;
    path->throughput = through ? bn_mul(path->throughput, bn_scale(bsdf->clear, 1 / chance))
                               : bn_scale(path->throughput, 1 / (1 - chance));
    return through;
}

static void pass_layers(bn_batch *batch, bn_path *path, bn_ray_cursor *cursor) {
    bn_rng rng = bn_batch_rng(batch, path, BN_FOR_BOUNCE);
    while (bn_cursor_found(cursor) && !bn_is_black(cursor->bsdf.clear) &&
           passes(path, &cursor->bsdf, &rng)) {
        float since = cursor->hit.distance;
        if (path->record) {
            path->record->pane_position = cursor->surface.position;
            path->record->pane_normal = cursor->surface.facing;
        }
        bn_cursor_pass(cursor, batch->params->world);
        absorb(path, cursor, since);
        bn_collect_emission(batch, path, cursor, since);
    }
}

static void arrive(bn_batch *batch, bn_path *path, const bn_ray *ray, const bn_hit *hit) {
    bn_ray_cursor cursor;
    cursor.diffused = path->diffused;
    cursor.cone = path->cone;
    cursor.media = path->media;
    bn_cursor_from_surface(&cursor, batch->params->world, ray, hit);
    absorb(path, &cursor, 0);
    bn_collect_emission(batch, path, &cursor, 0);
    if (bn_cursor_found(&cursor) && !bn_is_black(cursor.bsdf.clear))
        pass_layers(batch, path, &cursor);
    if (!bn_cursor_found(&cursor) || bn_shows_unlit(path, &cursor)) return;
    if (path->record) path->record->length = cursor.hit.distance;
    if (path->bounces > batch->params->bounces || !(path->halves & BN_INDIRECT_HALF)) return;
    if (bn_is_black(bn_bsdf_albedo(&cursor.bsdf))) return;
    if (batch->params->job->preview && bn_cache_lookup(batch, path, &cursor)) return;
    bn_batch_add_vertex(batch, path, &cursor);
}

void bn_advance(bn_batch *batch) {
    const bn_geometry *geometry = batch->params->world->geometry;
    bn_bvh_find_nearest(geometry->bvh, batch->rays, batch->ray_count, NULL, batch->hits);
    bn_surfaces_prefetch(geometry, batch->hits, batch->ray_count);
    for (uint32_t i = 0; i < batch->ray_count; i++)
        arrive(batch, &batch->paths[batch->ray_paths[i]], &batch->rays[i].ray, &batch->hits[i]);
}
