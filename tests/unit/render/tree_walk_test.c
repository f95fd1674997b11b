#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/rng.h"
#include "shared/render/geometry/tree_walk.h"
#include "shared/render/math/directions.h"
#include "tests/unit/simd/each_isa.h"

enum { TRIANGLES = 3000, RAYS = 600, COPIES = 20, RINGS = 24, AROUND = 40 };

static bn_rng rng;
static bn_tree_options options;

static bn_vec3 random_point(float reach) {
    bn_vec2 u = bn_rng_vec2(&rng);
    return bn_scale(bn_v3(2 * u.x - 1, 2 * u.y - 1, 2 * bn_rng_float(&rng) - 1), reach);
}

/* Some are large, so that a ray has more boxes ahead of it than fit one set. */
static bn_mesh scattered_triangles(uint32_t count) {
    bn_vec3 *positions = bn_alloc(3 * count, sizeof *positions);
    uint32_t *indices = bn_alloc(3 * count, sizeof *indices);
    for (uint32_t i = 0; i < 3 * count; i++) {
        indices[i] = i;
        positions[i] =
            i % 3 ? bn_add(positions[i - 1], random_point(i % 30 < 3 ? 1 : 0.1f)) : random_point(1);
    }
    return (bn_mesh){3 * count, count, positions, indices};
}

static void free_mesh(bn_mesh mesh) {
    free((void *)mesh.positions);
    free((void *)mesh.indices);
}

static bn_box_tree tree_of(const bn_mesh *mesh) {
    bn_box_tree tree;
    assert_true(
        bn_box_tree_of_triangles(&tree, &(bn_tree_source){mesh}, 1, options, &(bn_error){0}));
    return tree;
}

typedef struct {
    bn_span spans[RAYS];
    bn_crossing nearest[RAYS];
    uint32_t counts[RAYS];
    bool shortens;
} findings;

static void note(void *context, const bn_crossing *crossing) {
    findings *f = context;
    uint32_t i = crossing->span;
    if (f->counts[i]++ == 0 || crossing->distance < f->nearest[i].distance)
        f->nearest[i] = *crossing;
    if (f->shortens) f->spans[i].far = crossing->distance;
}

static findings walked(const bn_box_tree *tree, findings f) {
    bn_tree_walk(tree, f.spans, RAYS, note, &f);
    return f;
}

/* Some run along an axis, and some are only a piece. */
static findings random_rays(float reach) {
    findings f = {0};
    for (uint32_t i = 0; i < RAYS; i++) {
        bn_vec3 direction = i % 5 ? bn_normalize(random_point(1)) : bn_v3(0, i % 2 ? 1 : -1, 0);
        f.spans[i] =
            (bn_span){{random_point(reach), direction}, i % 3 ? 0 : 0.2f, i % 4 ? INFINITY : 1};
    }
    return f;
}

/* By Moller and Trumbore's test. NAN for a miss. */
static float distance_to(const bn_vec3 corners[3], const bn_span *span) {
    bn_vec3 a = bn_sub(corners[1], corners[0]), b = bn_sub(corners[2], corners[0]);
    bn_vec3 offset = bn_sub(span->ray.origin, corners[0]);
    bn_vec3 p = bn_cross(span->ray.direction, b), q = bn_cross(offset, a);
    float size = bn_dot(a, p), u = bn_dot(offset, p) / size;
    float v = bn_dot(span->ray.direction, q) / size, distance = bn_dot(b, q) / size;
    bool inside = u >= 0 && v >= 0 && u + v <= 1;
    return inside && distance > span->near && distance <= span->far ? distance : NAN;
}

static void assert_on_its_ray(const bn_vec3 corners[3], const bn_crossing *found, bn_ray ray) {
    bn_vec3 point = bn_add_scaled(bn_mix(corners[0], corners[1], found->weights.x),
                                  bn_sub(corners[2], corners[0]), found->weights.y);
    assert_near(bn_length(bn_sub(point, bn_add_scaled(ray.origin, ray.direction, found->distance))),
                0, 1e-5);
}

static void test_a_walk_finds_what_trying_every_triangle_does(void **state) {
    rng = bn_rng_seed(1);
    bn_mesh mesh = scattered_triangles(TRIANGLES);
    bn_box_tree tree = tree_of(&mesh);
    findings rays = random_rays(1.2f), all = walked(&tree, rays);
    rays.shortens = true;
    findings first = walked(&tree, rays);
    uint32_t total = 0;
    for (uint32_t i = 0; i < RAYS; i++) {
        uint32_t count = 0;
        for (size_t t = 0; t < TRIANGLES; t++)
            count += !isnan(distance_to(&mesh.positions[3 * t], &rays.spans[i]));
        assert_int_equal(all.counts[i], count);
        total += count;
        if (count == 0) continue;
        assert_memory_equal(&first.nearest[i], &all.nearest[i], sizeof(bn_crossing));
        assert_on_its_ray(&mesh.positions[3 * first.nearest[i].id.triangle], &first.nearest[i],
                          rays.spans[i].ray);
    }
    assert_true(total > 2 * RAYS);
    bn_box_tree_clear(&tree);
    free_mesh(mesh);
}

static void test_every_set_and_quality_finds_the_same_bits(void **state) {
    bn_isa isa = bn_test_isa();
    rng = bn_rng_seed(2);
    bn_mesh mesh = scattered_triangles(TRIANGLES);
    bn_box_tree tree = tree_of(&mesh);
    options.hasty = true;
    bn_box_tree hasty = tree_of(&mesh);
    options.hasty = false;
    findings rays = random_rays(1.2f);
    bn_isa_limit(BN_ISA_SCALAR);
    findings scalar = walked(&tree, rays);
    bn_isa_limit(isa);
    findings vector = walked(&hasty, rays);
    assert_memory_equal(vector.counts, scalar.counts, sizeof scalar.counts);
    assert_memory_equal(vector.nearest, scalar.nearest, sizeof scalar.nearest);
    bn_box_tree_clear(&tree);
    bn_box_tree_clear(&hasty);
    free_mesh(mesh);
}

static void test_instances_are_met_as_their_copies_are(void **state) {
    rng = bn_rng_seed(3);
    bn_mesh mesh = scattered_triangles(TRIANGLES / 10), copies[COPIES];
    bn_box_tree prototype = tree_of(&mesh), nested, flat;
    double transforms[COPIES][12];
    bn_tree_source instances[COPIES], plain[COPIES];
    for (size_t i = 0; i < COPIES; i++) {
        for (size_t k = 0; k < 12; k++)
            transforms[i][k] = 2 * bn_rng_float(&rng) - 1 + (k % 5 == 0 ? (i % 2 ? 2 : -2) : 0);
        bn_vec3 *positions = bn_alloc(mesh.vertex_count, sizeof *positions);
        for (size_t k = 0; k < mesh.vertex_count; k++)
            positions[k] = bn_transformed(transforms[i], mesh.positions[k]);
        copies[i] = (bn_mesh){mesh.vertex_count, mesh.triangle_count, positions, mesh.indices};
        instances[i] = (bn_tree_source){&mesh, &prototype, transforms[i]};
        plain[i] = (bn_tree_source){&copies[i]};
    }
    assert_true(bn_box_tree_of_instances(&nested, instances, COPIES, options, &(bn_error){0}));
    assert_true(bn_box_tree_of_triangles(&flat, plain, COPIES, options, &(bn_error){0}));
    findings rays = random_rays(3), got = walked(&nested, rays), want = walked(&flat, rays);
    assert_memory_equal(got.counts, want.counts, sizeof want.counts);
    for (size_t i = 0; i < RAYS; i++) {
        assert_memory_equal(&got.nearest[i].id, &want.nearest[i].id, sizeof(bn_triangle_id));
        assert_near(got.nearest[i].distance, want.nearest[i].distance, 1e-3);
    }
    for (size_t i = 0; i < COPIES; i++) free((void *)copies[i].positions);
    bn_box_tree_clear(&nested);
    bn_box_tree_clear(&flat);
    bn_box_tree_clear(&prototype);
    free_mesh(mesh);
}

/* Its poles are many vertices in one place. */
static bn_mesh sphere(bn_vec3 centre) {
    bn_vec3 *positions = bn_alloc((RINGS + 1) * AROUND, sizeof *positions);
    uint32_t *indices = bn_alloc(6 * RINGS * AROUND, sizeof *indices);
    for (uint32_t i = 0; i < (RINGS + 1) * AROUND; i++) {
        uint32_t ring = i / AROUND, next = ring * AROUND + (i + 1) % AROUND;
        positions[i] = bn_add(
            centre, bn_direction_at(2.0f * (float)ring / RINGS - 1, (float)(i % AROUND) / AROUND));
        const uint32_t pair[] = {i, next, i + AROUND, next, next + AROUND, i + AROUND};
        if (ring < RINGS) memcpy(&indices[6 * i], pair, sizeof pair);
    }
    return (bn_mesh){(RINGS + 1) * AROUND, 2 * RINGS * AROUND, positions, indices};
}

static void test_no_ray_slips_through_an_edge_or_a_corner(void **state) {
    rng = bn_rng_seed(4);
    const bn_vec3 centre = {30, 0, -0.3f};
    bn_mesh mesh = sphere(centre);
    bn_box_tree tree = tree_of(&mesh);
    for (int round = 0; round < 100; round++) {
        findings rays = {0};
        for (size_t i = 0; i < RAYS; i++) {
            const uint32_t *edge = &mesh.indices[3 * bn_rng_below(&rng, mesh.triangle_count)];
            bn_vec3 from = bn_add(centre, random_point(0.5f));
            bn_vec3 to = bn_mix(mesh.positions[edge[0]], mesh.positions[edge[1]],
                                i % 2 ? bn_rng_float(&rng) : 0);
            rays.spans[i] = (bn_span){{from, bn_normalize(bn_sub(to, from))}, 0, INFINITY};
        }
        findings found = walked(&tree, rays);
        for (size_t i = 0; i < RAYS; i++) assert_true(found.counts[i] > 0);
    }
    bn_box_tree_clear(&tree);
    free_mesh(mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_walk_finds_what_trying_every_triangle_does),
        BN_TEST_EACH_ISA(test_every_set_and_quality_finds_the_same_bits),
        cmocka_unit_test(test_instances_are_met_as_their_copies_are),
        cmocka_unit_test(test_no_ray_slips_through_an_edge_or_a_corner),
    };
    options.device = bn_tree_device_create(2, &(bn_error){0});
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    bn_tree_device_release(options.device);
    return failures;
}
