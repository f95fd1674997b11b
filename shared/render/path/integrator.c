#include "shared/render/path/integrator.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/render/path/cache_lookup.h"
#include "shared/render/path/stages.h"

/* No sample is brighter, so that a sum of squares stays finite. */
static const float BRIGHTEST = 1e15f;

typedef float plane[BN_BATCH_SAMPLES + 16];

/* Returns the square of the luminance. */
BN_INLINE float clamp_light(plane *planes, bn_channel channel, uint32_t slot) {
    float *red = &planes[channel][slot], *green = &planes[channel + 1][slot];
    float *blue = &planes[channel + 2][slot];
    *red = bn_clamp(*red, 0, BRIGHTEST); /* This also turns NaN into 0. */
    *green = bn_clamp(*green, 0, BRIGHTEST);
    *blue = bn_clamp(*blue, 0, BRIGHTEST);
    return bn_square(bn_luminance(bn_v3(*red, *green, *blue)));
}

BN_KERNEL(finish_group, plane *planes, planes) {
    for (uint32_t slot = 0; slot < BN_BATCH_SAMPLES; slot++) {
        clamp_light(planes, BN_EMISSION, slot);
        planes[BN_DIRECT_SQUARED][slot] = clamp_light(planes, BN_DIRECT, slot);
        planes[BN_DIFFUSE_SQUARED][slot] = clamp_light(planes, BN_DIFFUSE, slot);
        planes[BN_GLOSSY_SQUARED][slot] = clamp_light(planes, BN_GLOSSY, slot);
    }
}

static void finish_samples(bn_batch *batch) {
    for (uint32_t group = 0; group < bn_job_groups(batch->params->job); group++)
        finish_group(&batch->planes[bn_batch_plane(0, group)]);
}

static void draw_choices(bn_batch *batch) {
    bn_batch_draw(batch, BN_FOR_CHOICES, batch->vertex_count);
    memcpy(batch->spare[0], batch->u, batch->vertex_count * sizeof(float));
    memcpy(batch->spare[1], batch->v, batch->vertex_count * sizeof(float));
}

static pthread_key_t batch_key;
static void create_batch_key(void) { pthread_key_create(&batch_key, free); }

bn_batch *bn_thread_batch(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_batch_key);
    if (!pthread_getspecific(batch_key))
        pthread_setspecific(batch_key, bn_alloc_aligned(1, sizeof(bn_batch)));
    return pthread_getspecific(batch_key);
}

static void begin(bn_batch *batch, const bn_trace_params *params) {
    batch->params = params;
    batch->depth = batch->path_count = batch->vertex_count = batch->layered_count =
        batch->update_count = 0;
    memset(batch->planes, 0, bn_batch_plane_count(batch) * sizeof(plane));
}

void bn_integrate_unscattered(bn_batch *batch, const bn_trace_params *params, const bn_span *spans,
                              uint32_t count) {
    begin(batch, params);
    bn_launch_rays(batch, spans, count);
    finish_samples(batch);
}

void bn_integrate(bn_batch *batch, const bn_trace_params *params, const bn_packet *packets,
                  uint32_t count) {
    begin(batch, params);
    bn_launch(batch, packets, count);
    while (batch->vertex_count > 0) {
        bn_plan(batch);
        draw_choices(batch);
        bn_illuminate(batch);
        bn_scatter(batch);
        batch->depth++;
        batch->vertex_count = batch->layered_count = 0;
        bn_advance(batch);
    }
    bn_cache_apply_updates(batch);
    finish_samples(batch);
}
