#include "shared/render/path/cache_lookup.h"

#include "shared/base/memory.h"

static const struct {
    float cells_in_view;   /* From top to bottom; rounding makes up to twice as many. */
    float trusted_samples; /* An entry with fewer is not read. */
    /* The chance that a path updates an entry is a half at so many samples, and falls to a floor.
     */
    float halving_samples, least_update_chance;
    float least_footprint; /* Of a ray that may read the cache, in cells. */
} TUNING = {
    .cells_in_view = 6,
    .trusted_samples = 4,
    .halving_samples = 16,
    .least_update_chance = 0.06f,
    .least_footprint = 3,
};

/* Cells look about equally large from the camera. */
static float cell_at(const bn_camera *camera, const bn_path *path, bn_vec3 position) {
    float distance = bn_max(bn_length(bn_sub(position, camera->position)), path->first_distance);
    float view = camera->pixel_size * (float)camera->height * (camera->orthographic ? 1 : distance);
    return bn_light_cache_cell(view / TUNING.cells_in_view);
}

bool bn_cache_lookup(bn_batch *batch, bn_path *path, const bn_ray_cursor *cursor) {
    const bn_trace_params *params = batch->params;
    /* Deeper vertices have fewer bounces left, and so less light, than the cache stands for. */
    if (path->bounces > 1 + params->bounces / 4 || !path->blurred ||
        !bn_bsdf_is_dull(&cursor->bsdf))
        return false;
    float cell = cell_at(&params->camera, path, cursor->surface.position);
    /* Cells would show in a corner or in a sharp reflection, where a ray covers less than one. */
    float squared = bn_square(cursor->hit.distance / cell);
    bool covers_cell = path->bounces > 1 || squared > TUNING.least_footprint * path->pdf;
    if (!path->update && !covers_cell) return false;
    bn_cache_entry *entry = bn_light_cache_find(params->world->cache, params->world->geometry->bvh,
                                                &cursor->surface, cell, params->bounces);
    if (!entry) return false;

    bn_vec3 weight = bn_mul(path->throughput, bn_bsdf_albedo(&cursor->bsdf));
    float samples = bn_cache_entry_samples(entry);
    if (!path->update && samples >= TUNING.trusted_samples) {
        for (uint32_t group = 0; group < params->world->groups; group++)
            bn_batch_add_light(batch, path, batch->depth + 1,
                               bn_mul(weight, bn_cache_entry_light(entry, group)), group);
        bn_rng rng = bn_batch_rng(batch, path, BN_FOR_CHOICES);
        if (bn_rng_float(&rng) >=
            bn_max(TUNING.halving_samples / (TUNING.halving_samples + samples),
                   TUNING.least_update_chance))
            return true;
        path->hidden_from_film = true;
    }
    if (batch->update_count == BN_COUNT(batch->updates))
        return path->hidden_from_film && !path->update;
    bn_cache_update *update = &batch->updates[batch->update_count++];
    *update = (bn_cache_update){entry, weight, .earlier = path->update};
    path->update = update;
    return false;
}

void bn_cache_apply_updates(const bn_batch *batch) {
    for (uint32_t i = 0; i < batch->update_count; i++) {
        const bn_cache_update *update = &batch->updates[i];
        bn_cache_entry_update(update->entry, update->light, batch->params->world->groups,
                              update->weight);
    }
}
