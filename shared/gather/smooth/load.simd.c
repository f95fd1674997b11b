/* Level 0, from the film and the guides. */
#include "shared/film/edges.h"
#include "shared/gather/smooth/light_lanes.h"

#define BRIGHTEST 1e15f

/* A tile reads short runs of many planes, which the processor cannot foresee. */
BN_INLINE void prefetch_pixels(const bn_filter_run *run, size_t pixel) {
    if (pixel % BN_MAX_LANES >= LANES) return;
    const bn_guides *guides = run->guides;
    const float *const others[] = {run->film->counts[0], run->film->counts[1], guides->depth,
                                   guides->roughness, guides->beyond_depth};
    UNROLLED for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        __builtin_prefetch(others[i] + pixel, 0, 2);
    UNROLLED for (size_t axis = 0; axis < 3; axis++) {
        __builtin_prefetch(guides->position[axis] + pixel, 0, 2);
        __builtin_prefetch(guides->beyond_normal[axis] + pixel, 0, 2);
    }
    for (size_t plane = 0; plane < BN_PLANE_COUNT; plane++)
        if (plane != BN_COVERAGE && plane != BN_UNLIT)
            __builtin_prefetch(run->film->sums[plane] + pixel, 0, 2);
}

BN_INLINE void load_surfaces(const bn_filter_run *run, size_t pixel, bn_row out, size_t x) {
    const bn_film *film = run->film;
    const bn_guides *guides = run->guides;
    floats count = load(film->counts[BN_HALF_DIRECT] + pixel), share = per(count);
    floats depth = load(guides->depth + pixel);
    put3(out, BN_SURFACE_POSITION, x, load_planes(guides->position, pixel));
    put3(out, BN_SURFACE_NORMAL, x,
         clamped(scaled(load_planes(film->sums + BN_NORMAL, pixel), share), -1, 1));
    put3(out, BN_SURFACE_BEYOND_NORMAL, x, load_planes(guides->beyond_normal, pixel));
    put(out, BN_SURFACE_BEYOND_DEPTH, x, load(guides->beyond_depth + pixel));
    put(out, BN_LEVEL_PIXEL_WIDTH, x,
        guides->camera.pixel_size *
            (guides->camera.orthographic ? where(depth > 0, all(1)) : depth));
    put(out, BN_LEVEL_ROUGHNESS, x, load(guides->roughness + pixel));
    put(out, BN_LEVEL_MISFIT, x, all(0));
    put(out, BN_LEVEL_COUNTS + BN_HALF_DIRECT, x, count);
    put(out, BN_LEVEL_COUNTS + BN_HALF_INDIRECT, x, load(film->counts[BN_HALF_INDIRECT] + pixel));
    put3(out, BN_LEVEL_DIFFUSE_ALBEDO, x,
         scaled(load_planes(film->sums + BN_ALBEDO, pixel), share));
    put3(out, BN_LEVEL_GLOSSY_ALBEDO, x,
         scaled(load_planes(film->sums + BN_GLOSSY_ALBEDO, pixel), share));
    put3(out, BN_LEVEL_EMITTED, x, scaled(load_planes(film->sums + BN_EMISSION, pixel), share));
}

/* Moves three planes towards `fine`, and returns how far they were from it. */
BN_INLINE float move_towards(float *planes, size_t stride, const float *fine, float share) {
    float apart = 0;
    for (size_t c = 0; c < 3; c++, planes += stride) {
        apart += fabsf(fine[c] - *planes);
        *planes += (fine[c] - *planes) * share;
    }
    return apart;
}

/* A pixel on an outline whose centre sees the sky is put where its neighbour's surface is. */
BN_INLINE void borrow_position(const bn_guides *guides, uint32_t x, uint32_t y, float *planes,
                               size_t stride) {
    const uint32_t around[][2] = {{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}};
    for (size_t i = 0; i < 4; i++) {
        if (around[i][0] >= guides->camera.width || around[i][1] >= guides->camera.height) continue;
        size_t other = (size_t)around[i][1] * guides->camera.width + around[i][0];
        if (guides->depth[other] == 0) continue;
        for (size_t axis = 0; axis < 3; axis++)
            planes[(BN_SURFACE_POSITION + axis) * stride] = guides->position[axis][other];
        planes[BN_LEVEL_PIXEL_WIDTH * stride] =
            guides->camera.pixel_size * (guides->camera.orthographic ? 1 : guides->depth[other]);
        return;
    }
}

BN_INLINE void sharpen_edges(const bn_filter_run *run, uint32_t y, uint32_t left, uint32_t right,
                             bn_row out) {
    const bn_edge_row *row = &run->guides->edges[y];
    const size_t stride = BN_TILE_STRIDE;
    const float own_share = bn_own_share_per_sample(&run->settings);
    for (uint32_t i = bn_edges_from(row, left); i < row->count && row->edges[i].x < right; i++) {
        const bn_edge *edge = &row->edges[i];
        float *planes = out + (edge->x - left);
        float count = planes[(BN_LEVEL_COUNTS + BN_HALF_DIRECT) * stride];
        float share = bn_edge_share(edge, count) * bn_max(1 - count * own_share, 0);
        bn_vec3 emitted = bn_edge_emission(row, i, run->gains);
        float misfit = move_towards(planes + BN_SURFACE_NORMAL * stride, stride,
                                    edge->means + BN_NORMAL, share) +
                       move_towards(planes + BN_LEVEL_DIFFUSE_ALBEDO * stride, stride,
                                    edge->means + BN_ALBEDO, share) +
                       move_towards(planes + BN_LEVEL_GLOSSY_ALBEDO * stride, stride,
                                    edge->means + BN_GLOSSY_ALBEDO, share);
        move_towards(planes + BN_LEVEL_EMITTED * stride, stride,
                     (float[]){emitted.x, emitted.y, emitted.z}, share);
        planes[BN_LEVEL_MISFIT * stride] = misfit * share;
        if (planes[BN_LEVEL_PIXEL_WIDTH * stride] == 0)
            borrow_position(run->guides, edge->x, y, planes, stride);
    }
}

/* Samples are divided by the albedo that they saw themselves, not by that of the finer rays. */
BN_INLINE void load_light(const bn_film *film, size_t pixel, bn_row out, size_t x) {
    static const bn_channel LIGHT[] = {BN_DIRECT, BN_DIFFUSE, BN_GLOSSY};
    static const bn_channel SQUARED[] = {BN_DIRECT_SQUARED, BN_DIFFUSE_SQUARED, BN_GLOSSY_SQUARED};
    floats seen = get(out, BN_LEVEL_COUNTS + BN_HALF_DIRECT, x), per_seen = per(seen);
    triples diffuse = scaled(load_planes(film->sums + BN_ALBEDO, pixel), per_seen);
    triples glossy = scaled(load_planes(film->sums + BN_GLOSSY_ALBEDO, pixel), per_seen);
    put(out, BN_LEVEL_EMISSION, x, at_most(luminance(get3(out, BN_LEVEL_EMITTED, x)), BRIGHTEST));
    UNROLLED for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) {
        floats count = get(out, bn_level_count(kind), x), share = per(count);
        triples light = scaled(load_planes(film->sums + LIGHT[kind], pixel), share);
        triples albedo = albedo_for(kind, diffuse, glossy);
        triples shown = albedo_for(kind, get3(out, BN_LEVEL_DIFFUSE_ALBEDO, x),
                                   get3(out, BN_LEVEL_GLOSSY_ALBEDO, x));
        floats brightness = luminance(light), divisor = luminance(floored(albedo));
        /* A lone sample is taken to be as uncertain as it is bright. */
        floats spread = load(film->sums[SQUARED[kind]] + pixel) * share -
                        squared(brightness) * (1 - at_most(share, 1));
        size_t first = bn_level_samples(kind);
        put3(out, first + BN_SAMPLES_COLOR, x,
             with_luminance(clamped(over(light, floored(albedo)), 0, BRIGHTEST)));
        put(out, first + BN_SAMPLES_VARIANCE, x,
            at_most(at_least(spread * share / squared(divisor), 0), BRIGHTEST * BRIGHTEST));
        put(out, first + BN_SAMPLES_MASS, x,
            where(luminance(albedo) + brightness > 0, count * divisor));
        put(out, first + BN_SAMPLES_ALBEDO, x,
            where(luminance(shown) + brightness > 0, luminance(floored(shown))));
    }
}

BN_VECTOR_KERNEL(void, bn_pyramid_load,
                 (const bn_filter_run *run, uint32_t y, uint32_t left, uint32_t right, bn_row out),
                 (run, y, left, right, out), right - left) {
    size_t first = (size_t)y * run->film->width + left;
    bool last = y + 1 == run->film->height;
    FOR_LANES(x, right - left) {
        if (!last) prefetch_pixels(run, first + run->film->width + x);
        load_surfaces(run, first + x, out, x);
    }
    sharpen_edges(run, y, left, right, out);
    FOR_LANES(x, right - left) load_light(run->film, first + x, out, x);
}
