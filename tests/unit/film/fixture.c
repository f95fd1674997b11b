#include "tests/unit/film/fixture.h"

#include <stdlib.h>

#include "shared/base/memory.h"
#include "tests/unit/check.h"

bn_fixture *bn_fixture_create(uint32_t width, uint32_t height) {
    bn_fixture *fixture = bn_alloc(1, sizeof *fixture);
    fixture->film = bn_film_create(width, height);
    fixture->guides = bn_guides_create(width, height);
    fixture->guides->camera = (bn_camera){.width = width,
                                          .height = height,
                                          .forward = {0, 0, -1},
                                          .right = {1, 0, 0},
                                          .down = {0, -1, 0},
                                          .pixel_size = 0.5f / bn_max((float)width, (float)height),
                                          .section_height = INFINITY};
    fixture->input = (bn_filter_input){fixture->film, fixture->guides, BN__VEC3__INIT, 10};
    fixture->pool = bn_pool_create(2);
    fixture->scratch = bn_filter_scratch_create();
    fixture->rng = bn_rng_seed(1);
    for (size_t pixel = 0; pixel < bn_fixture_pixels(fixture); pixel++)
        bn_fixture_show_plane(fixture, pixel, bn_v3(0, 0, -BN_FIXTURE_WALL), bn_v3(0, 0, 1));
    return fixture;
}

void bn_fixture_destroy(bn_fixture *fixture) {
    bn_film_destroy(fixture->film);
    bn_guides_destroy(fixture->guides);
    bn_pool_destroy(fixture->pool);
    bn_filter_scratch_destroy(fixture->scratch);
    bn_picture_free(&fixture->picture);
    free(fixture);
}

static void show(bn_guides *guides, size_t pixel, float depth, bn_vec3 position, bn_vec3 normal) {
    guides->depth[pixel] = guides->beyond_depth[pixel] = depth;
    guides->roughness[pixel] = depth > 0;
    bn_planes_set(guides->position, pixel, position);
    bn_planes_set(guides->normal, pixel, normal);
    bn_planes_set(guides->beyond_normal, pixel, normal);
}

void bn_fixture_show_plane(bn_fixture *fixture, size_t pixel, bn_vec3 point, bn_vec3 normal) {
    size_t x = pixel % fixture->film->width, y = pixel / fixture->film->width;
    bn_ray ray = bn_camera_ray(&fixture->guides->camera, (bn_vec2){x + 0.5f, y + 0.5f});
    float depth = bn_dot(bn_sub(point, ray.origin), normal) / bn_dot(ray.direction, normal);
    show(fixture->guides, pixel, depth, bn_add_scaled(ray.origin, ray.direction, depth), normal);
}

void bn_fixture_show_nothing(bn_fixture *fixture, size_t pixel) {
    show(fixture->guides, pixel, 0, bn_splat(0), bn_splat(0));
}

static void add(bn_film *film, bn_channel channel, size_t pixel, bn_vec3 value) {
    float *const *planes = film->sums + channel;
    bn_planes_set(planes, pixel, bn_add(bn_planes_get(planes, pixel), value));
}

static void add_light(bn_film *film, bn_channel channel, bn_channel squared, size_t pixel,
                      bn_vec3 light) {
    add(film, channel, pixel, light);
    film->sums[squared][pixel] += bn_square(bn_luminance(light));
}

void bn_fixture_add(bn_fixture *fixture, size_t pixel, uint32_t halves, bn_fixture_sample sample) {
    bn_film *film = fixture->film;
    if (halves & BN_DIRECT_HALF) {
        add(film, BN_EMISSION, pixel, sample.emission);
        add_light(film, BN_DIRECT, BN_DIRECT_SQUARED, pixel, sample.direct);
        add(film, BN_ALBEDO, pixel, sample.albedo);
        add(film, BN_GLOSSY_ALBEDO, pixel, sample.glossy_albedo);
        add(film, BN_NORMAL, pixel, bn_planes_get(fixture->guides->normal, pixel));
        film->counts[BN_HALF_DIRECT][pixel]++;
    }
    if (halves & BN_INDIRECT_HALF) {
        add_light(film, BN_DIFFUSE, BN_DIFFUSE_SQUARED, pixel, sample.diffuse);
        add_light(film, BN_GLOSSY, BN_GLOSSY_SQUARED, pixel, sample.glossy);
        film->counts[BN_HALF_INDIRECT][pixel]++;
    }
}

void bn_fixture_add_edge(bn_fixture *fixture, size_t pixel, bn_fixture_sample seen) {
    bn_edge edge = {(uint16_t)(pixel % fixture->film->width), 21, {[BN_NORMAL + 2] = 1}};
    memcpy(edge.means + BN_ALBEDO, &seen.albedo, sizeof seen.albedo);
    memcpy(edge.means + BN_EMISSION, &seen.emission, sizeof seen.emission);
    bn_edge_row *row = &fixture->guides->edges[pixel / fixture->film->width];
    row->edges = bn_resize(row->edges, row->count + 1, sizeof edge);
    row->edges[row->count++] = edge;
}

static bn_vec3 random_color(bn_rng *rng) {
    bn_vec2 two = bn_rng_vec2(rng);
    return bn_v3(two.x, two.y, bn_rng_float(rng));
}

static void add_random_samples(bn_fixture *fixture, size_t pixel, uint32_t halves) {
    for (uint32_t left = bn_rng_below(&fixture->rng, 6); left > 0; left--) {
        bn_vec3 c[6];
        for (size_t i = 0; i < BN_COUNT(c); i++) c[i] = random_color(&fixture->rng);
        bn_fixture_add(fixture, pixel, halves,
                       (bn_fixture_sample){c[0], c[1], c[2], c[3], c[4], c[5]});
    }
}

void bn_fixture_fill_at_random(bn_fixture *fixture) {
    for (size_t pixel = 0; pixel < bn_fixture_pixels(fixture); pixel++) {
        size_t x = pixel % fixture->film->width, y = pixel / fixture->film->width;
        bn_rng patch = bn_rng_seed(x / 5 * 1000 + y / 4);
        bn_vec3 tilt = bn_add_scaled(random_color(&patch), random_color(&fixture->rng), 0.3f);
        bn_fixture_show_plane(fixture, pixel, bn_v3(0, 0, -BN_FIXTURE_WALL - 0.3f * tilt.z),
                              bn_normalize(bn_v3(tilt.x - 0.6f, tilt.y - 0.6f, 2)));
        if (bn_rng_below(&fixture->rng, 10) == 0) bn_fixture_show_nothing(fixture, pixel);
        add_random_samples(fixture, pixel, BN_DIRECT_HALF);
        add_random_samples(fixture, pixel, BN_INDIRECT_HALF);
    }
}

const bn_picture *bn_fixture_pass(bn_fixture *fixture, Bn__Gather gather, Bn__Pass pass) {
    bn_error err;
    if (!bn_gather(fixture->scratch, fixture->pool, &fixture->input, &gather, pass, NULL,
                   &fixture->picture, &err))
        fail_msg("%s", err.text);
    return &fixture->picture;
}

bn_picture bn_fixture_copy(const bn_picture *picture) {
    bn_picture copy = {0};
    bn_picture_resize(&copy, picture->width, picture->height);
    for (size_t c = 0; c < 3; c++)
        memcpy(copy.rgb[c], picture->rgb[c], sizeof(float) * picture->width * picture->height);
    return copy;
}

Bn__Gather bn_fixture_settings(Bn__Gather__Mode mode) {
    Bn__Gather gather = BN__GATHER__INIT;
    BN_SET(&gather, mode, mode);
    return gather;
}
