/* mix.h: the mixer: a film's light groups, each under a gain, as the light of one. */
#pragma once

#include "proto/spec.pb-c.h"
#include "shared/film/film.h"

/* A zeroed one leaves all groups as they were traced. */
typedef struct {
    uint32_t count; /* Groups from here on have a gain of 1. */
    bn_vec3 of[BN_MAX_GROUPS];
    bool hides_unlit; /* Unlit surfaces are no light, so no gain changes them. */
} bn_group_gains;

bn_group_gains bn_group_gains_of(const Bn__Display *display);
/* With all other groups off. The solos of all groups add up to the whole. */
bn_group_gains bn_group_gains_solo(bn_group_gains gains, uint32_t group);

static inline bn_vec3 bn_group_gain(const bn_group_gains *gains, uint32_t group) {
    return group < gains->count ? gains->of[group] : bn_splat(1);
}

/* Working memory. A zeroed one is valid. */
typedef struct {
    float *planes;
    size_t capacity;
} bn_mix_buffer;

/* Returns a view of one group, whose light lies in the buffer. A film that has only one group, at a
 * gain of 1, is returned as it is. */
bn_film bn_film_mix(const bn_film *film, const bn_group_gains *gains, bn_pool *pool,
                    bn_mix_buffer *buffer);
void bn_mix_buffer_free(bn_mix_buffer *buffer);
