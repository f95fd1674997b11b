/* edges.h: joining what the guides' finer rays saw at an edge with what the film's samples saw. */
#pragma once

#include "shared/film/guides.h"
#include "shared/film/mix.h"

/* The index of the first edge at or right of `x`. */
static inline uint32_t bn_edges_from(const bn_edge_row *row, uint32_t x) {
    uint32_t low = 0, high = row->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (row->edges[middle].x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The edge's weight beside so many samples. Both are spread evenly over the pixel, so the variance
 * of their coverage falls with the power 1.5 of their number. */
static inline float bn_edge_share(const bn_edge *edge, float samples) {
    float ratio = samples / (float)edge->rays;
    return 1 / (1 + ratio * sqrtf(ratio));
}

/* Of all light groups, mixed as the film's is. */
static inline bn_vec3 bn_edge_emission(const bn_edge_row *row, uint32_t index,
                                       const bn_group_gains *gains) {
    const float *means = row->edges[index].means;
    bn_vec3 gain =
        bn_mix(bn_group_gain(gains, 0), bn_splat(!gains->hides_unlit), bn_min(means[BN_UNLIT], 1));
    bn_vec3 sum =
        bn_mul(bn_v3(means[BN_EMISSION], means[BN_EMISSION + 1], means[BN_EMISSION + 2]), gain);
    for (uint32_t i = 0; i < row->more_groups; i++)
        sum = bn_add(sum, bn_mul(row->more_emission[index * row->more_groups + i],
                                 bn_group_gain(gains, i + 1)));
    return sum;
}
