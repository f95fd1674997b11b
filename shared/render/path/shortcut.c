/* A preview's paths end in the light cache, and a few go on unseen to teach it. Those are traced in
 * full and never read the cache, so its errors do not feed on themselves. */
#include "shared/base/memory.h"
#include "shared/render/path/batch.h"

static const float CELLS_IN_VIEW = 6; /* From top to bottom; rounding makes up to twice as many. */
static const float TRUSTED_LESSONS = 4;
/* The chance that a path teaches falls to a half after so many lessons, and on to a floor. */
static const float HALF_LESSONS = 16, LEAST_TEACHING = 0.06f;
static const float LEAST_FOOTPRINT = 3; /* In cells. */

/* Cells look about equally large from the camera. */
static float cell_at(const bn_camera *camera, const bn_path *path, bn_vec3 position) {
    float distance = bn_max(bn_length(bn_sub(position, camera->position)), path->first_distance);
    float view = camera->pixel_size * (float)camera->height * (camera->orthographic ? 1 : distance);
    return bn_light_cache_cell(view / CELLS_IN_VIEW);
}

bool bn_take_shortcut(bn_batch *batch, bn_path *path, const bn_sight *sight) {
    const bn_shot *shot = batch->shot;
    /* Deeper vertices have fewer bounces left, and so less light, than the cache stands for. */
    if (batch->depth > 1 + shot->bounces / 4 || !path->blurred || !bn_bsdf_is_dull(&sight->bsdf))
        return false;
    float cell = cell_at(&shot->camera, path, sight->surface.position);
    /* Cells would show in a corner or in a sharp reflection, where a ray covers less than one. */
    float squared = bn_square(sight->hit.distance / cell);
    bool covers_cell = batch->depth > 1 || squared > LEAST_FOOTPRINT * path->pdf;
    if (!path->teaching && !covers_cell) return false;
    bn_cache_entry *entry = bn_light_cache_find(
        shot->prepared->cache, shot->prepared->geometry->bvh, &sight->surface, cell, shot->bounces);
    if (!entry) return false;

    bn_vec3 weight = bn_mul(path->throughput, bn_bsdf_albedo(&sight->bsdf));
    float lessons = bn_cache_entry_lessons(entry);
    if (!path->teaching && lessons >= TRUSTED_LESSONS) {
        bn_batch_add_light(batch, path, batch->depth + 1,
                           bn_mul(weight, bn_cache_entry_light(entry)));
        bn_rng rng = bn_batch_rng(batch, path, BN_FOR_CHOICES);
        if (bn_rng_float(&rng) >= bn_max(HALF_LESSONS / (HALF_LESSONS + lessons), LEAST_TEACHING))
            return true;
        path->unseen = true;
    }
    path->teaching = true;
    if (batch->lesson_count < BN_COUNT(batch->lessons))
        batch->lessons[batch->lesson_count++] = (bn_lesson){entry, path, path->gathered, weight};
    return false;
}

void bn_teach_cache(const bn_batch *batch) {
    for (const bn_lesson *lesson = batch->lessons; lesson < batch->lessons + batch->lesson_count;
         lesson++)
        bn_cache_entry_learn(lesson->entry, bn_sub(lesson->path->gathered, lesson->gathered),
                             lesson->weight);
}
