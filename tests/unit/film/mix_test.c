#include "shared/base/memory.h"
#include "shared/film/history.h"
#include "tests/unit/film/fixture.h"
#include "tests/unit/simd/each_isa.h"

enum { WIDTH = 37, HEIGHT = 21, PIXELS = WIDTH * HEIGHT, GROUPS = 3, SAMPLES = 4 };

static const bn_group_gains GAINS = {GROUPS, {{0.5f, 0.5f, 0.5f}, {2, 1, 0.25f}, {0, 0, 0}}};

/* A wall whose film has three light groups, filled from a job's result. */
static bn_fixture *grouped_wall(void) {
    bn_fixture *fixture = bn_fixture_create(WIDTH, HEIGHT);
    bn_film_destroy(fixture->film);
    fixture->input.film = fixture->film = bn_film_create_groups(WIDTH, HEIGHT, GROUPS);
    bn_job job = {WIDTH,   HEIGHT,         {0, 0, WIDTH, HEIGHT}, 0,
                  SAMPLES, BN_BOTH_HALVES, .groups = GROUPS};
    static float sums[(BN_EMISSION + GROUPS * BN_GROUP_PLANES) * PIXELS];
    for (size_t i = 0; i < BN_COUNT(sums); i++)
        sums[i] = i / PIXELS == BN_UNLIT ? 0 : 1 + bn_rng_float(&fixture->rng);
    assert_true(bn_job_check_sums(&job, sums, BN_COUNT(sums), &(bn_error){0}));
    bn_film_add(fixture->film, &job, sums);
    assert_near(fixture->film->group_sums[2][BN_GLOSSY_SQUARED][PIXELS - 1],
                sums[BN_COUNT(sums) - 1], 0);
    return fixture;
}

static const bn_picture *gathered(bn_fixture *fixture, Bn__Gather__Mode mode,
                                  bn_group_gains gains) {
    fixture->input.gains = gains;
    return bn_fixture_pass(fixture, bn_fixture_settings(mode), BN__PASS__BEAUTY);
}

static void test_the_picture_is_the_sum_of_the_groups_under_their_gains(void **state) {
    bn_fixture *fixture = grouped_wall();
    bn_picture whole = bn_fixture_copy(gathered(fixture, BN__GATHER__MODE__OFF, GAINS));
    float solos[PIXELS] = {0};
    for (uint32_t group = 0; group < GROUPS; group++) {
        const bn_picture *solo =
            gathered(fixture, BN__GATHER__MODE__OFF, bn_group_gains_solo(GAINS, group));
        float *const *sums = fixture->film->group_sums[group];
        for (size_t i = 0; i < PIXELS; i++) {
            float red = sums[BN_EMISSION][i] + sums[BN_DIRECT][i] + sums[BN_DIFFUSE][i] +
                        sums[BN_GLOSSY][i];
            assert_near(solo->rgb[0][i], red / SAMPLES * GAINS.of[group].x, 1e-5);
            solos[i] += solo->rgb[0][i];
        }
    }
    for (size_t i = 0; i < PIXELS; i++) assert_near(whole.rgb[0][i], solos[i], 1e-5);
    bn_picture_free(&whole);
    bn_fixture_destroy(fixture);
}

static void test_dimming_all_groups_dims_the_gathered_picture_alike(void **state) {
    bn_fixture *fixture = grouped_wall();
    bn_fixture_add_edge(fixture, 100,
                        (bn_fixture_sample){.albedo = bn_splat(0.5f), .emission = bn_splat(9)});
    bn_picture full =
        bn_fixture_copy(gathered(fixture, BN__GATHER__MODE__SMOOTH, (bn_group_gains){0}));
    bn_vec3 dim = bn_splat(1.0f / 1024);
    const bn_picture *dimmed =
        gathered(fixture, BN__GATHER__MODE__SMOOTH, (bn_group_gains){GROUPS, {dim, dim, dim}});
    for (size_t i = 0; i < PIXELS; i++) assert_near(1024 * dimmed->rgb[1][i], full.rgb[1][i], 1e-4);
    bn_picture_free(&full);
    bn_fixture_destroy(fixture);
}

static void test_one_group_at_its_own_strength_is_not_copied(void **state) {
    bn_fixture *fixture = bn_fixture_create(WIDTH, HEIGHT);
    bn_mix_buffer buffer = {0};
    bn_film mixed =
        bn_film_mix(fixture->film, &(bn_group_gains){1, {{1, 1, 1}}}, fixture->pool, &buffer);
    assert_ptr_equal(mixed.sums[BN_DIRECT], fixture->film->sums[BN_DIRECT]);
    assert_null(buffer.planes);
    bn_fixture_destroy(fixture);
}

static void test_switching_a_group_off_spares_unlit_surfaces(void **state) {
    bn_fixture *fixture = bn_fixture_create(WIDTH, HEIGHT);
    for (size_t pixel = 0; pixel < 2; pixel++)
        bn_fixture_add(fixture, pixel, BN_BOTH_HALVES,
                       (bn_fixture_sample){.emission = bn_splat(0.3f)});
    fixture->film->sums[BN_UNLIT][1] = 1;
    const bn_picture *picture = gathered(fixture, BN__GATHER__MODE__OFF, (bn_group_gains){1});
    assert_near(picture->rgb[0][0], 0, 0);
    assert_near(picture->rgb[0][1], 0.3, 1e-6);
    assert_near(picture->unlit[1], 1, 0);
    bn_fixture_destroy(fixture);
}

static void test_history_carries_each_group_apart(void **state) {
    bn_fixture *from = grouped_wall(), *to = bn_fixture_create(WIDTH, HEIGHT);
    bn_film *carried = bn_film_create_groups(WIDTH, HEIGHT, GROUPS);
    bn_history_reproject(to->pool, from->film, from->guides, SAMPLES, carried, to->guides);
    assert_near(carried->group_sums[2][BN_DIFFUSE][400], from->film->group_sums[2][BN_DIFFUSE][400],
                1e-5);
    bn_film_destroy(carried);
    bn_fixture_destroy(from);
    bn_fixture_destroy(to);
}

static void test_vector_mixes_give_the_scalar_result(void **state) {
    bn_isa isa = bn_test_isa();
    bn_fixture *fixture = grouped_wall();
    bn_mix_buffer scalar = {0}, vector = {0};
    bn_isa_limit(BN_ISA_SCALAR);
    bn_film_mix(fixture->film, &GAINS, fixture->pool, &scalar);
    bn_isa_limit(isa);
    bn_film_mix(fixture->film, &GAINS, fixture->pool, &vector);
    assert_memory_equal(vector.planes, scalar.planes, scalar.capacity * sizeof(float));
    bn_mix_buffer_free(&scalar);
    bn_mix_buffer_free(&vector);
    bn_fixture_destroy(fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_picture_is_the_sum_of_the_groups_under_their_gains),
        cmocka_unit_test(test_dimming_all_groups_dims_the_gathered_picture_alike),
        cmocka_unit_test(test_one_group_at_its_own_strength_is_not_copied),
        cmocka_unit_test(test_switching_a_group_off_spares_unlit_surfaces),
        cmocka_unit_test(test_history_carries_each_group_apart),
        BN_TEST_EACH_ISA(test_vector_mixes_give_the_scalar_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
