/* Sampling towards rectangles, against its density; and finding them from rays. */
#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/rng.h"
#include "shared/render/learn/target_fit.h"
#include "tests/unit/check.h"

enum { BANDS = 16, SECTORS = 16, CELLS = BANDS * SECTORS, LANES = 256, ROUNDS = 400, STEPS = 64 };

static bn_rectangle rectangle(bn_vec3 center, bn_vec3 normal, float half_x, float half_y) {
    return (bn_rectangle){center, bn_frame_around(bn_normalize(normal)), {half_x, half_y}};
}

/* All lanes are one receiver. */
typedef struct {
    bn_target_mixture mixture;
    bn_vectors position, normal, direction;
    bn_floats u, v;
    uint32_t cell[BN_BATCH_LANES];
    bn_targets targets;
} lanes;

/* A window close by, a slit aslant that overlaps it, and a skylight. */
static lanes *weighed_at(bn_vec3 position, bn_vec3 normal) {
    lanes *l = bn_alloc_aligned(1, sizeof *l);
    l->targets =
        (bn_targets){.count = 3,
                     .rectangles = {rectangle(bn_v3(0.3f, 0.4f, -0.5f), bn_v3(0, 0, 1), 1.5f, 0.7f),
                                    rectangle(bn_v3(1, 0.8f, -1), bn_v3(-1, 0.2f, 1), 0.1f, 1.2f),
                                    rectangle(bn_v3(-1, 2.5f, 1), bn_v3(0.1f, -1, 0), 0.5f, 0.5f)},
                     .background = {1},
                     .radiance = {{10}, {40}, {30}}};
    for (uint32_t i = 0; i < LANES; i++) {
        bn_put(&l->position, i, position);
        bn_put(&l->normal, i, normal);
        l->mixture.total[i] = 0.9f;
    }
    bn_mixture_weigh(&l->mixture, &l->targets,
                     (bn_target_receivers){LANES, &l->position, &l->normal, l->cell});
    return l;
}

static int cell_of(bn_vec3 in) {
    double turn = atan2f(in.y, in.x) / (2 * M_PI), band = (in.z + 1) / 2 * BANDS;
    return (int)fmin(band, BANDS - 1) * SECTORS +
           (int)fmin((turn < 0 ? turn + 1 : turn) * SECTORS, SECTORS - 1);
}

static double integrate_density(lanes *l, int cell) {
    int band = cell / SECTORS;
    double sum = 0;
    for (int first = 0; first < STEPS * STEPS; first += LANES) {
        for (uint32_t i = 0; i < LANES; i++) {
            double along = (first + i + 0.5) / (STEPS * STEPS),
                   around = fmod((first + i) * 0.6180339887, 1);
            bn_put(&l->direction, i,
                   bn_direction_at((float)(2 * (band + along) / BANDS - 1),
                                   (float)((cell % SECTORS + around) / SECTORS)));
        }
        bn_mixture_density(&l->mixture, &l->direction, false);
        for (uint32_t i = 0; i < LANES; i++) sum += l->mixture.density[i];
    }
    return sum * 4 * M_PI / (CELLS * STEPS * STEPS);
}

/* Cells too rare to judge share one with the samples that were not aimed. */
static double chi_squared(lanes *l, int *judged) {
    bn_rng rng = bn_rng_seed(1);
    double seen[CELLS] = {0}, chi2 = 0, rest_seen = LANES * ROUNDS, rest_expected = rest_seen;
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t i = 0; i < LANES; i++)
            l->u[i] = bn_rng_float(&rng), l->v[i] = bn_rng_float(&rng);
        bn_mixture_sample(&l->mixture, l->u, l->v, &l->direction);
        for (uint32_t i = 0; i < LANES; i++)
            if (l->mixture.density[i] > 0) seen[cell_of(bn_get(&l->direction, i))]++;
    }
    for (int cell = 0; cell < CELLS; cell++) {
        double expected = LANES * ROUNDS * integrate_density(l, cell);
        if (expected < 20) continue;
        chi2 += pow(seen[cell] - expected, 2) / expected;
        rest_seen -= seen[cell];
        rest_expected -= expected;
        ++*judged;
    }
    return chi2 + pow(rest_seen - rest_expected, 2) / rest_expected;
}

static void test_aimed_directions_follow_their_density(void **state) {
    const bn_vec3 receivers[][2] = {{{0, 0, 0}, {0, 1, 0}},
                                    {{1.2f, 0, -0.45f}, {0, 1, 0}},
                                    {{-1, 1, 2}, {0, 0, -1}},
                                    {{0, 0.5f, -1.5f}, {0, 0, 0}}};
    for (size_t i = 0; i < BN_COUNT(receivers); i++) {
        lanes *l = weighed_at(receivers[i][0], receivers[i][1]);
        int judged = 0;
        double chi2 = chi_squared(l, &judged);
        assert_true(judged > 8);
        /* Five standard deviations of the distribution, and a little for its skew. */
        if (!(chi2 < judged + 5 * sqrt(2.0 * judged) + 5))
            fail_msg("receiver %zu: chi squared is %g over %d cells", i, chi2, judged);
        free(l);
    }
}

static void test_numbers_that_are_not_aimed_are_uniform_again(void **state) {
    lanes *l = weighed_at(bn_splat(0), bn_v3(0, 1, 0));
    float total = l->mixture.total[0];
    assert_true(total > 0.3f && total < 0.9f);
    for (uint32_t i = 0; i < LANES; i++) l->u[i] = bn_lerp(total, 1, ((float)i + 0.5f) / LANES);
    bn_mixture_sample(&l->mixture, l->u, l->v, &l->direction);
    for (uint32_t i = 0; i < LANES; i++) {
        assert_true(l->mixture.density[i] == 0);
        assert_near(l->u[i], (i + 0.5) / LANES, 1e-5);
    }
    free(l);
}

/* Rays from all over a room, which bring light only through `opening`, or else evenly. */
static bn_targets fitted_to(const bn_rectangle *opening) {
    enum { RAYS = 40000 };
    bn_observation *rays = bn_alloc(RAYS, sizeof *rays);
    bn_rng rng = bn_rng_seed(2);
    for (bn_observation *ray = rays; ray < rays + RAYS; ray++) {
        bn_vec2 place = bn_rng_vec2(&rng), way = bn_rng_vec2(&rng);
        *ray = (bn_observation){bn_v3(4 * place.x - 2, 2.5f * bn_rng_float(&rng), 3 * place.y - 1),
                                bn_direction_at(2 * way.x - 1, way.y), 0, 1};
        ray->light = opening ? bn_rectangle_crossed(opening, ray->origin, ray->direction)
                             : bn_rng_float(&rng) < 0.5f;
    }
    const bn_candidate_plane planes[] = {{{0, 0, 0}, {0, 1, 0}, {1, 0, 0}},
                                         {{0, 0, -2}, {0, 0, 1}, {1, 0, 0}},
                                         {{-2, 0, 0}, {1, 0, 0}, {0, 0, 1}}};
    bn_targets targets = {0};
    bn_targets_place(&targets,
                     &(bn_target_evidence){rays, RAYS, planes, BN_COUNT(planes), 30, 0.01f});
    bn_targets_weigh(&targets, rays, RAYS);
    free(rays);
    return targets;
}

static void test_a_slit_is_found_at_any_angle_in_its_wall(void **state) {
    for (int step = 0; step < 4; step++) {
        bn_vec2 turn = bn_circle_point(0.06f * (float)step);
        bn_rectangle slit = {
            {0.5f, 1.2f, -2}, {{turn.x, turn.y, 0}, {-turn.y, turn.x, 0}, {0, 0, 1}}, {1, 0.1f}};
        bn_targets found = fitted_to(&slit);
        assert_true(found.count > 0);
        assert_near(bn_length(bn_sub(found.rectangles[0].center, slit.center)), 0, 0.05);
        assert_near(bn_rectangle_area(&found.rectangles[0]) / bn_rectangle_area(&slit), 1.2, 0.3);
        assert_true(found.radiance[0][0] > 100 * found.background[0]);
    }
}

static void test_even_light_has_no_targets(void **state) {
    assert_int_equal(fitted_to(NULL).count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_aimed_directions_follow_their_density),
        cmocka_unit_test(test_numbers_that_are_not_aimed_are_uniform_again),
        cmocka_unit_test(test_a_slit_is_found_at_any_angle_in_its_wall),
        cmocka_unit_test(test_even_light_has_no_targets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
