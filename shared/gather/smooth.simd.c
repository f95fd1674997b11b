/* The smooth gather, for a vector of pixels. */
#include "shared/gather/smooth.h"
#include "shared/gather/store_pass.h"

#define ALBEDO_FLOOR 0.007f /* Keeps the division tame on black. */
#define UNKNOWN_VARIANCE 1e20f
#define IDLE (-1e-30f)    /* For a variance: the surface has no such light, to give or to take. */
#define LAST_RESORT 0.03f /* The likeness of any neighbour, to a pixel that has no sample. */
/* What leaving the tangent plane costs, and another normal or depth beyond a mirror. */
#define OFF_PLANE_COST 1.0f
#define BEYOND_NORMAL_COST 0.2f
#define BEYOND_DEPTH_COST 2.0f

enum { TAPS = 8, LINE_FLOATS = 16, AHEAD_FLOATS = 3 * LINE_FLOATS };

/* The processor cannot follow so many streams by itself. */
BN_INLINE void prefetch_strided(const float *row, size_t x, size_t stride, size_t count) {
    if (x % LINE_FLOATS != 0) return;
    UNROLLED for (size_t i = 0; i < count; i++)
        __builtin_prefetch(row + i * stride + x + AHEAD_FLOATS);
}

BN_INLINE void prefetch_planes(float *const *planes, size_t count, size_t row_start, size_t x) {
    UNROLLED for (size_t i = 0; i < count; i++) prefetch_strided(planes[i] + row_start, x, 0, 1);
}

typedef struct {
    triples light, albedo, incident;
    floats count;
    ints idle;
} own_samples;

BN_INLINE own_samples own_samples_of(const bn_film *film, bn_light_kind kind, size_t pixel) {
    static const bn_channel LIGHT[] = {BN_DIRECT, BN_DIFFUSE, BN_GLOSSY};
    own_samples own = {.count = load(film->counts[bn_half_of(LIGHT[kind])] + pixel)};
    own.light = scaled(load_planes(film->sums + LIGHT[kind], pixel), per(own.count));
    triples diffuse = load_planes(film->sums + BN_ALBEDO, pixel);
    triples glossy = load_planes(film->sums + BN_GLOSSY_ALBEDO, pixel);
    triples albedo = kind == BN_LIGHT_DIFFUSE  ? diffuse
                     : kind == BN_LIGHT_GLOSSY ? glossy
                                               : plus(diffuse, glossy);
    floats seen = load(film->counts[BN_HALF_DIRECT] + pixel);
    own.idle = pick(seen > 0, luminance(plus(albedo, own.light)), all(1)) == 0;
    own.albedo = plus(scaled(albedo, per(seen)), grey(all(ALBEDO_FLOOR)));
    own.incident = clamped(over(own.light, own.albedo), 0, 1e9f);
    return own;
}

/* Of the incident light's mean. One sample is taken to be as uncertain as it is bright. */
BN_INLINE floats variance_of(const bn_film *film, bn_light_kind kind, size_t pixel,
                             own_samples own) {
    static const bn_channel SQUARED[] = {BN_DIRECT_SQUARED, BN_DIFFUSE_SQUARED, BN_GLOSSY_SQUARED};
    const bn_smooth_params *params = &bn_smooth_tuning[kind];
    floats share = per(own.count), mean_square = load(film->sums[SQUARED[kind]] + pixel) * share;
    floats spread = mean_square - squared(luminance(own.light)) *
                                      (1 - params->doubt - squared(at_most(share, 1)));
    floats divisor = squared(luminance(own.albedo)) * (1 + params->stratified * root(own.count));
    return pick(own.count > 0, at_most(at_least(spread * share / divisor, 0), UNKNOWN_VARIANCE),
                all(UNKNOWN_VARIANCE));
}

BN_INLINE floats direct_green(const bn_film *film, size_t pixel) {
    return load(film->sums[BN_DIRECT + 1] + pixel) /
           (load(film->sums[BN_ALBEDO + 1] + pixel) +
            load(film->sums[BN_GLOSSY_ALBEDO + 1] + pixel) + ALBEDO_FLOOR);
}

/* From 0 to 1. A single sample that agrees with the rows above and below is no noise: this is what
 * keeps the sun's shadows sharp in a moving picture. */
BN_INLINE floats disagreement(const bn_film *film, size_t x, size_t y) {
    floats own = direct_green(film, y * film->width + x), sum = all(0);
    for (size_t row = y > 2 ? y - 2 : 0; row <= y + 2 && row < film->height; row++)
        sum += squared(direct_green(film, row * film->width + x) - own);
    return at_most(sum / (squared(own) + 1e-30f), 1);
}

/* Every tap asks for the luminance, so that is kept in the place of green. */
BN_INLINE triples with_luminance(triples c) { return (triples){c.x, luminance(c), c.z}; }
BN_INLINE triples with_green(triples c) {
    floats green = (c.y - luminance((triples){c.x, all(0), c.z})) * (1 / LUMINANCE_OF_GREEN);
    return (triples){c.x, green, c.z};
}

BN_VECTOR_KERNEL(void, bn_smooth_stage_row, (bn_smooth_row row), (row), row.run->film->width) {
    const bn_film *film = row.run->film;
    const bn_guides *guides = row.run->guides;
    const size_t y = row.y, stride = row.stride;
    FOR_LANES(x, film->width) {
        size_t pixel = y * film->width + x;
        prefetch_planes(film->sums, BN_PLANE_COUNT, y * film->width, x);
        prefetch_planes(guides->position, 3, y * film->width, x);
        prefetch_planes(guides->beyond_normal, 3, y * film->width, x);
        prefetch_strided(row.surfaces, x, stride, BN_SURFACE_PLANES);
        float *surface = row.surfaces + x;
        /* The samples' own normals are anti-aliased, and belong to the light that they brought. */
        triples normal = scaled(load_planes(film->sums + BN_NORMAL, pixel),
                                per(load(film->counts[BN_HALF_DIRECT] + pixel)));
        store_strided(surface + BN_SURFACE_POSITION * stride, stride,
                      load_planes(guides->position, pixel));
        store_strided(surface + BN_SURFACE_NORMAL * stride, stride, clamped(normal, -1, 1));
        store_strided(surface + BN_SURFACE_BEYOND_NORMAL * stride, stride,
                      load_planes(guides->beyond_normal, pixel));
        store(surface + BN_SURFACE_BEYOND_DEPTH * stride, load(guides->beyond_depth + pixel));
        UNROLLED for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) {
            float *to = row.light + x + kind * BN_ESTIMATE_PLANES * stride;
            own_samples own = own_samples_of(film, kind, pixel);
            floats variance = variance_of(film, kind, pixel, own);
            if (kind == BN_LIGHT_DIRECT && any(own.count == 1))
                variance *= pick(own.count == 1, disagreement(film, x, y), all(1));
            store_strided(to + BN_ESTIMATE_COLOR * stride, stride, with_luminance(own.incident));
            store(to + BN_ESTIMATE_VARIANCE * stride, pick(own.idle, all(IDLE), variance));
            store(to + BN_ESTIMATE_SET_SIZE * stride, pick(own.idle, all(0), own.count));
        }
    }
}

/* The neighbours of a vector of pixels. An unlikeness of 1 leaves no weight. */
typedef struct {
    const float *light[TAPS];
    float tent[TAPS];
    floats unlike[TAPS], unlike_beyond[TAPS];
} neighbours;

/* These taps prefetch, each for its row: all at once would stall for want of fill buffers. */
BN_INLINE bool leads_its_row(size_t tap) { return tap == 2 || tap == 4 || tap == 7; }

BN_INLINE void find_neighbours(const bn_smooth_sources *sources, size_t stride, size_t x,
                               neighbours *out) {
    const float *own = sources->surfaces[1] + x;
    triples position = load_strided(own + BN_SURFACE_POSITION * stride, stride);
    triples normal = load_strided(own + BN_SURFACE_NORMAL * stride, stride);
    triples beyond = load_strided(own + BN_SURFACE_BEYOND_NORMAL * stride, stride);
    floats depth = load(own + BN_SURFACE_BEYOND_DEPTH * stride),
           per_depth = BEYOND_DEPTH_COST / (squared(depth) + 1e-30f);
    UNROLLED for (size_t tap = 0; tap < TAPS; tap++) {
        size_t cell = tap + (tap >= TAPS / 2), row = cell / 3; /* Of nine, less the middle. */
        ptrdiff_t column = (ptrdiff_t)x + ((ptrdiff_t)(cell % 3) - 1) * sources->step_px;
        const float *other = sources->surfaces[row] + column;
        if (leads_its_row(tap)) prefetch_strided(other - x, x, stride, BN_SURFACE_PLANES);
        triples offset =
            minus(load_strided(other + BN_SURFACE_POSITION * stride, stride), position);
        floats apart = dot(offset, offset);
        floats unlike =
            apart * sources->costs.per_distance +
            OFF_PLANE_COST * squared(dot(offset, normal)) / (apart + 1e-30f) +
            apart_squared(load_strided(other + BN_SURFACE_NORMAL * stride, stride), normal) *
                sources->costs.per_chord;
        floats further =
            BEYOND_NORMAL_COST *
                apart_squared(load_strided(other + BN_SURFACE_BEYOND_NORMAL * stride, stride),
                              beyond) +
            squared(load(other + BN_SURFACE_BEYOND_DEPTH * stride) - depth) * per_depth;
        out->light[tap] = sources->light[row] + column;
        out->tent[tap] = (cell % 2 ? 0.5f : 0.2f) * sources->presence[row];
        out->unlike[tap] = at_most(unlike, 1);
        out->unlike_beyond[tap] = at_most(unlike + further, 1);
    }
}

/* A pixel's light of one kind, so far. */
typedef struct {
    triples color;
    floats variance, size;
} estimate;

BN_INLINE estimate estimate_at(const float *planes, size_t stride) {
    return (estimate){load_strided(planes + BN_ESTIMATE_COLOR * stride, stride),
                      load(planes + BN_ESTIMATE_VARIANCE * stride),
                      load(planes + BN_ESTIMATE_SET_SIZE * stride)};
}

/* The neighbours' weighted sums. `size` is the sum of the weights. */
BN_INLINE estimate offer_to(estimate own, const neighbours *around, bn_light_kind kind,
                            float gap_cost, size_t x, size_t stride) {
    estimate offer = {0};
    if (!any(own.variance >= 0)) return offer;
    floats brightness = own.color.y, surface_cost = bn_smooth_tuning[kind].surface * brightness;
    floats noise = own.variance + 1e-29f, least = where(own.size == 0, all(LAST_RESORT));
    for (size_t tap = 0; tap < TAPS; tap++) {
        const float *planes = around->light[tap] + kind * BN_ESTIMATE_PLANES * stride;
        if (leads_its_row(tap)) prefetch_strided(planes - x, x, stride, BN_ESTIMATE_PLANES);
        estimate other = estimate_at(planes, stride);
        floats unlike = kind == BN_LIGHT_GLOSSY ? around->unlike_beyond[tap] : around->unlike[tap];
        floats bias =
            gap_cost * squared(other.color.y - brightness) + surface_cost * unlike * other.color.y;
        floats likeness = greater(1 - unlike - bias / (noise + other.variance), least);
        floats weight = around->tent[tap] * other.size * squared(squared(likeness));
        offer.color = plus(offer.color, scaled(other.color, weight));
        offer.variance += squared(weight) * other.variance;
        offer.size += weight;
    }
    return offer;
}

BN_INLINE void borrow(bn_smooth_row row, const bn_smooth_sources *sources, bn_light_kind kind,
                      size_t x, const neighbours *around) {
    const size_t stride = row.stride, at = x + kind * BN_ESTIMATE_PLANES * stride;
    estimate own = estimate_at(sources->light[1] + at, stride);
    estimate offer = offer_to(own, around, kind, sources->costs.gaps[kind], x, stride);
    prefetch_strided(row.light + at - x, x, stride, BN_ESTIMATE_PLANES);
    floats wanted = at_least((float)row.run->settings.samples - own.size, 0);
    floats taken = where(own.variance >= 0, lesser(offer.size, wanted));
    floats share = per(own.size + taken), own_share = own.size * share;
    floats other_share = taken * per(offer.size) * share;
    floats variance = own.variance * squared(own_share) + offer.variance * squared(other_share);
    float *to = row.light + at;
    store_strided(to + BN_ESTIMATE_COLOR * stride, stride,
                  plus(scaled(own.color, own_share), scaled(offer.color, other_share)));
    store(to + BN_ESTIMATE_VARIANCE * stride, pick(share > 0, variance, own.variance));
    store(to + BN_ESTIMATE_SET_SIZE * stride, own.size + taken);
}

BN_VECTOR_KERNEL(void, bn_smooth_filter_row, (bn_smooth_row row, const bn_smooth_sources *sources),
                 (row, sources), row.run->film->width) {
    FOR_LANES(x, row.run->film->width) {
        neighbours around;
        find_neighbours(sources, row.stride, x, &around);
        UNROLLED for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++)
            borrow(row, sources, kind, x, &around);
    }
}

/* Only the change is multiplied back, so a pixel that borrowed nothing keeps its mean exactly. */
BN_VECTOR_KERNEL(void, bn_smooth_finish_row, (bn_smooth_row row), (row), row.run->film->width) {
    const bn_film *film = row.run->film;
    const size_t y = row.y, stride = row.stride;
    FOR_LANES(x, film->width) {
        size_t pixel = y * film->width + x;
        prefetch_planes(film->sums, BN_PLANE_COUNT, y * film->width, x);
        const float *from = row.light + x;
        triples light[BN_LIGHT_KINDS];
        UNROLLED for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++) {
            own_samples own = own_samples_of(film, kind, pixel);
            triples incident = load_strided(from + kind * BN_ESTIMATE_PLANES * stride, stride);
            triples change = with_green(minus(incident, with_luminance(own.incident)));
            light[kind] = clamped(plus(own.light, times(own.albedo, change)), 0, 1e38f);
        }
        floats set_size = greater(
            load(from + (BN_LIGHT_DIFFUSE * BN_ESTIMATE_PLANES + BN_ESTIMATE_SET_SIZE) * stride),
            load(film->counts[BN_HALF_INDIRECT] + pixel));
        store_pass(row.run, pixel, light[BN_LIGHT_DIRECT],
                   plus(light[BN_LIGHT_DIFFUSE], light[BN_LIGHT_GLOSSY]), set_size);
    }
}
