/* record.h: what a training path notes at each of its vertices. Amounts of light are what was added
 * to the path's sample, as the mean of its colours, times the weight of the light's group. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shared/base/vec.h"
#include "shared/film/channel.h"

typedef struct {
    bn_vec3 direction;
    float exposure; /* What a radiance of 1 would add; 0 if there was no such ray. */
    float sky;      /* The environment's radiance, as far as it came back unscattered. */
} bn_recorded_ray;

typedef struct {
    bn_vec3 position, normal;
    bn_vec3 facing;   /* Of the triangle. */
    uint32_t earlier; /* How many records back the path's last one is; 0 for its first. */
    uint32_t cell;    /* These two are for the fitting to fill. */
    float importance;
    float exposure;      /* What the vertex would add under an even radiance of 1. */
    float sampled_light; /* By its light samples. */

    bn_recorded_ray sky_sample, bounce; /* A sharp lobe's ray is not recorded. */
    bn_vec3 sun;        /* The direction of a sun that was found to shine on it, or zero. */
    float length;       /* Of the bounce; 0 if it left the scene. */
    float bounce_light; /* All that was found along it and beyond. */
    bn_vec3 pane_position, pane_normal; /* Of the last glass that it passed, or zero. */
} bn_vertex_record;

typedef struct {
    bn_vertex_record *items;
    size_t count;
} bn_records;

static inline float bn_record_total(const bn_vertex_record *record) {
    return record->sampled_light + record->bounce_light;
}

/* Where one batch puts its records. Paths that find it full note no more. */
typedef struct {
    bn_vertex_record *records;
    uint32_t capacity, count;
    const float *group_weights;
    float group_light[BN_MAX_GROUPS]; /* All that was scattered to the camera, unweighted. */
} bn_recording;

/* Light that the vertex has `sampled`, or else that its ray has run into. */
static inline void bn_record_light(bn_recording *recording, bn_vertex_record *record, bool sampled,
                                   float light, uint32_t group) {
    if (!(light < 1e30f)) return;
    recording->group_light[group] += light;
    *(sampled ? &record->sampled_light : &record->bounce_light) +=
        light * recording->group_weights[group];
}
