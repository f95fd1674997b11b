/* The first stage: camera rays in packets, what they see unscattered, and their first
 * vertices. */
#include <string.h>

#include "shared/render/path/camera_rays.h"
#include "shared/render/path/emission.h"
#include "shared/render/path/sensor.h"
#include "shared/render/path/stages.h"

static uint32_t pixel_x(const bn_packet *packet, uint32_t i) {
    return packet->x + i % BN_BLOCK_SIDE;
}
static uint32_t pixel_y(const bn_packet *packet, uint32_t i) {
    return packet->y + i / BN_BLOCK_SIDE;
}

static uint32_t halves_at(const bn_job *job, uint32_t x, uint32_t y) {
    if (x - job->tile.x >= job->tile.width || y - job->tile.y >= job->tile.height) return 0;
    return bn_job_covers(job, x, y) ? job->halves : job->halves & BN_DIRECT_HALF;
}

static void start_path(bn_batch *batch, const bn_path *path, const bn_ray_cursor *cursor) {
    bn_path *kept = &batch->paths[batch->path_count++];
    *kept = *path;
    kept->first_distance = cursor->hit.distance;
    bn_batch_add_vertex(batch, kept, cursor);
}

/* Adds the surface to the channels that guide the gather. */
static void record_surface(bn_batch *batch, const bn_path *path, const bn_ray_cursor *cursor) {
    if (!(path->halves & BN_DIRECT_HALF)) return;
    const bn_bsdf *bsdf = &cursor->bsdf;
    float share = bn_mean(path->throughput) * (1 - bsdf->openness);
    bn_batch_add(batch, BN_NORMAL, path->slot, bn_scale(bsdf->normal, share));
    bn_batch_add(batch, BN_ALBEDO, path->slot, bn_mul(path->throughput, bsdf->base.diffuse));
    float stopped = bn_mean(bn_mul(path->throughput, bn_sub(bn_splat(1), bsdf->clear)));
    batch->planes[BN_COVERAGE][path->slot] += stopped;
    if (cursor->material->unlit && !batch->params->meter)
        batch->planes[BN_UNLIT][path->slot] += stopped;
    bn_vec3 glossy = bn_mul(path->throughput, bsdf->glossy_albedo);
    if (bn_cursor_is_mirror(cursor)) {
        bn_ray_cursor beyond = *cursor;
        bn_cursor_look_beyond(&beyond, batch->params->world);
        if (bn_cursor_found(&beyond) && !beyond.material->emits)
            glossy = bn_mul(glossy, bn_bsdf_albedo(&beyond.bsdf));
    }
    bn_batch_add(batch, BN_GLOSSY_ALBEDO, path->slot, glossy);
}

/* How much the camera would see of light that this surface scatters. */
static float visibility(const bn_path *path, const bn_ray_cursor *cursor) {
    if (bn_shows_unlit(path, cursor)) return 0;
    return bn_mean(bn_mul(path->throughput, bn_bsdf_albedo(&cursor->bsdf)));
}

/* Goes through all the see-through layers ahead, so that the view through a window has no noise.
 * One of them, chosen by its visibility, starts a path for them all. */
static void pass_layers(bn_batch *batch, bn_path *path, bn_ray_cursor *cursor) {
    bn_rng rng = bn_batch_rng(batch, path, BN_FOR_PIXEL);
    bn_ray_cursor chosen;
    bn_path branch = *path;
    float total = 0;
    bool branches = false;
    while (bn_cursor_found(cursor) && !bn_is_black(cursor->bsdf.clear)) {
        record_surface(batch, path, cursor);
        float weight = visibility(path, cursor), since = cursor->hit.distance;
        total += weight;
        if (weight > 1e-12f && bn_rng_float(&rng) * total <= weight) {
            chosen = *cursor;
            branch.throughput = bn_scale(path->throughput, 1 / weight);
            branches = true;
        }
        path->throughput = bn_mul(path->throughput, cursor->bsdf.clear);
        bn_cursor_pass(cursor, batch->params->world);
        bn_collect_emission(batch, path, cursor, since);
    }
    branch.throughput = bn_scale(branch.throughput, total);
    if (branches) start_path(batch, &branch, &chosen);
}

static void arrive(bn_batch *batch, bn_path *path, bn_ray_cursor *cursor) {
    if (batch->params->meter) {
        bn_cursor_pass_clear(cursor, batch->params->world);
        if (!bn_cursor_found(cursor)) return;
        bn_bsdf_make_matte(&cursor->bsdf, bn_splat(1), cursor->surface.normal);
        record_surface(batch, path, cursor);
        start_path(batch, path, cursor);
        return;
    }
    bn_collect_emission(batch, path, cursor, cursor->span.near);
    if (bn_cursor_found(cursor) && !bn_is_black(cursor->bsdf.clear))
        pass_layers(batch, path, cursor);
    if (!bn_cursor_found(cursor)) return;
    record_surface(batch, path, cursor);
    if (visibility(path, cursor) > 0) start_path(batch, path, cursor);
}

static void cast(bn_batch *batch, const bn_span *spans, bn_path *paths, uint32_t count) {
    const bn_trace_params *params = batch->params;
    bn_bvh_find_nearest(params->world->geometry->bvh, spans, count, NULL, batch->hits);
    bn_surfaces_prefetch(params->world->geometry, batch->hits, count);
    for (uint32_t i = 0; i < count; i++) {
        bn_ray_cursor cursor;
        bn_cursor_from_camera(&cursor, params->world, &params->camera, &spans[i], &batch->hits[i]);
        arrive(batch, &paths[i], &cursor);
    }
}

/* A moving picture has too few samples for depth of field, and looks through the lens's middle. */
static bool uses_lens(const bn_batch *batch) {
    return batch->params->camera.lens_radius > 0 && batch->params->job->sparsity <= 1;
}

static bn_vec2 lens_point(const bn_batch *batch, uint32_t slot) {
    if (!uses_lens(batch)) return (bn_vec2){0, 0};
    return (bn_vec2){batch->spare[0][slot], batch->spare[1][slot]};
}

static void launch_packets(bn_batch *batch, const bn_packet *packets, uint32_t count) {
    const bn_trace_params *params = batch->params;
    bn_path paths[BN_BATCH_SAMPLES];
    uint32_t ray_count = 0;
    for (uint32_t slot = 0; slot < count * BN_PACKET; slot++) {
        const bn_packet *packet = &packets[slot / BN_PACKET];
        uint32_t x = pixel_x(packet, slot % BN_PACKET), y = pixel_y(packet, slot % BN_PACKET);
        uint32_t halves = halves_at(params->job, x, y);
        if (!halves) continue;
        /* The one sample of a moving picture must see what its guides do. */
        bn_vec2 within = params->job->sparsity > 1 ? (bn_vec2){0.5f, 0.5f}
                                                   : (bn_vec2){batch->u[slot], batch->v[slot]};
        batch->rays[ray_count] = bn_camera_lens_span(
            &params->camera, (bn_vec2){(float)x + within.x, (float)y + within.y},
            lens_point(batch, slot));
        paths[ray_count++] = (bn_path){.slot = slot,
                                       .halves = halves,
                                       .pixel = batch->vertices.pixel[slot],
                                       .sample = batch->vertices.sample[slot],
                                       .throughput = bn_splat(1)};
    }
    cast(batch, batch->rays, paths, ray_count);
}

static void launch_sensors(bn_batch *batch, const bn_packet *packet, uint32_t first_slot) {
    for (uint32_t i = 0; i < BN_PACKET; i++) {
        uint32_t x = pixel_x(packet, i), y = pixel_y(packet, i);
        /* Hashed, so that the pixels of a sensor err independently. */
        bn_path path = {.slot = first_slot + i,
                        .halves = halves_at(batch->params->job, x, y),
                        .pixel = (uint32_t)bn_mix64((uint64_t)y << 32 | x),
                        .sample = bn_sampler_sample(packet->sample),
                        .throughput = bn_splat(1)};
        if (path.halves) bn_sensor_launch(batch, &path, x, y);
    }
}

void bn_launch_rays(bn_batch *batch, const bn_span *spans, uint32_t count) {
    bn_path paths[BN_BATCH_SAMPLES];
    for (uint32_t i = 0; i < count; i++)
        paths[i] = (bn_path){.slot = i, .halves = BN_DIRECT_HALF, .throughput = bn_splat(1)};
    cast(batch, spans, paths, count);
}

void bn_launch(bn_batch *batch, const bn_packet *packets, uint32_t count) {
    /* The queue of vertices is still empty, so it can ask for the points within the pixels. */
    for (uint32_t slot = 0; slot < count * BN_PACKET; slot++) {
        const bn_packet *packet = &packets[slot / BN_PACKET];
        uint32_t i = slot % BN_PACKET;
        batch->vertices.pixel[slot] = bn_sampler_pixel(pixel_x(packet, i), pixel_y(packet, i));
        batch->vertices.sample[slot] = bn_sampler_sample(packet->sample);
    }
    if (uses_lens(batch)) {
        bn_batch_draw(batch, BN_FOR_LENS, count * BN_PACKET);
        memcpy(batch->spare[0], batch->u, sizeof(float) * count * BN_PACKET);
        memcpy(batch->spare[1], batch->v, sizeof(float) * count * BN_PACKET);
    }
    bn_batch_draw(batch, BN_FOR_PIXEL, count * BN_PACKET);
    if (!batch->params->sensors) launch_packets(batch, packets, count);
    for (uint32_t p = 0; batch->params->sensors && p < count; p++)
        launch_sensors(batch, &packets[p], p * BN_PACKET);
}
