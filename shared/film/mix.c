#include "shared/film/mix.h"

#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/film/mix_row.h"

bn_group_gains bn_group_gains_of(const Bn__Display *display) {
    bn_group_gains gains = {0};
    for (; gains.count < display->n_group_gains && gains.count < BN_MAX_GROUPS; gains.count++) {
        const Bn__Rgb *gain = display->group_gains[gains.count];
        gains.of[gains.count] = bn_v3(gain->r, gain->g, gain->b);
    }
    return gains;
}

bn_group_gains bn_group_gains_solo(bn_group_gains gains, uint32_t group) {
    bn_group_gains solo = {.count = BN_MAX_GROUPS, .hides_unlit = group > 0};
    solo.of[group] = bn_group_gain(&gains, group);
    return solo;
}

bn_film bn_film_mix(const bn_film *film, const bn_group_gains *gains, bn_pool *pool,
                    bn_mix_buffer *buffer) {
    bn_vec3 first = bn_group_gain(gains, 0);
    if (film->groups == 1 && first.x == 1 && first.y == 1 && first.z == 1) return *film;
    size_t stride = bn_planes_stride((size_t)film->width * film->height);
    if (BN_GROUP_PLANES * stride > buffer->capacity) {
        free(buffer->planes);
        buffer->capacity = BN_GROUP_PLANES * stride;
        buffer->planes = bn_alloc(buffer->capacity, sizeof(float));
    }
    bn_film mixed = *film;
    mixed.groups = 1;
    for (size_t plane = 0; plane < BN_GROUP_PLANES; plane++)
        mixed.sums[BN_EMISSION + plane] = buffer->planes + plane * stride;
    bn_pool_run(pool, film->height, bn_mix_row, &(bn_mixing){film, &mixed, gains});
    return mixed;
}

void bn_mix_buffer_free(bn_mix_buffer *buffer) {
    free(buffer->planes);
    *buffer = (bn_mix_buffer){0};
}
