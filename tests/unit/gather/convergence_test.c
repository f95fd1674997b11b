#include "shared/base/memory.h"
#include "shared/gather/convergence.h"
#include "tests/unit/check.h"
#include "tests/unit/film/fixture.h"

enum {
    COLUMNS = 8,
    ROWS = 8,
    WIDTH = COLUMNS * BN_CLEAN_CELL_SIDE,
    HEIGHT = ROWS * BN_CLEAN_CELL_SIDE,
    MOST_SAMPLES = 1024
};

/* An evenly lit wall. Its right quarter has rare bright samples, on facets too unlike to share
 * them. */
static bn_fixture *wall_with_glitter(void) {
    bn_fixture *fixture = bn_fixture_create(WIDTH, HEIGHT);
    for (size_t pixel = 0; pixel < bn_fixture_pixels(fixture); pixel++) {
        bool glitters = pixel % WIDTH >= WIDTH * 3 / 4;
        bn_vec2 tilt = bn_rng_vec2(&fixture->rng);
        if (glitters)
            bn_fixture_show_plane(fixture, pixel, bn_v3(0, 0, -BN_FIXTURE_WALL),
                                  bn_normalize(bn_v3(tilt.x - 0.5f, tilt.y - 0.5f, 0.5f)));
        for (int i = 0; i < 16; i++) {
            float noise = bn_fixture_noise(fixture);
            bn_fixture_add(
                fixture, pixel, BN_BOTH_HALVES,
                glitters ? (bn_fixture_sample){.glossy = bn_splat(tilt.x * noise * noise * noise),
                                               .glossy_albedo = bn_splat(0.5f)}
                         : (bn_fixture_sample){.diffuse = bn_splat(1 + noise / 4),
                                               .albedo = bn_splat(0.5f)});
        }
    }
    return fixture;
}

static void test_a_plain_wall_stops_and_glitter_goes_on(void **state) {
    bn_fixture *fixture = wall_with_glitter();
    bn_convergence convergence = {0};
    bool clean[ROWS * COLUMNS] = {[COLUMNS - 1] = true};
    assert_int_equal(bn_convergence_next_check(&convergence), 16);
    assert_true(bn_convergence_check(&convergence, clean, fixture->pool, &fixture->input,
                                     MOST_SAMPLES, NULL));
    assert_int_equal(bn_convergence_next_check(&convergence), 32);
    for (size_t row = 0; row < ROWS; row++) {
        assert_true(clean[row * COLUMNS + 1]);
        assert_int_equal(clean[row * COLUMNS + COLUMNS - 1], row == 0); /* That one stays clean. */
    }
    double open = (double)convergence.open_pixels;
    assert_near(convergence.paths_done, 16 * WIDTH * HEIGHT, 0);
    assert_true(convergence.paths_left >= 16 * open &&
                convergence.paths_left <= (MOST_SAMPLES - 16) * open);
    assert_true(bn_convergence_progress(&convergence, 16, MOST_SAMPLES) <
                bn_convergence_progress(&convergence, 24, MOST_SAMPLES));
    assert_near(bn_convergence_progress(&convergence, MOST_SAMPLES, MOST_SAMPLES), 1, 1e-9);
    bn_fixture_destroy(fixture);
}

static void test_a_band_is_judged_as_it_is_in_the_whole_picture(void **state) {
    bn_fixture *fixture = wall_with_glitter();
    bn_convergence whole = {0}, bands[2] = {0};
    bool want[ROWS * COLUMNS] = {0}, got[ROWS * COLUMNS] = {0};
    bn_convergence_check(&whole, want, fixture->pool, &fixture->input, MOST_SAMPLES, NULL);
    for (uint32_t i = 0; i < BN_COUNT(bands); i++) {
        bn_film film = bn_film_rows(fixture->film, i * HEIGHT / 2, (i + 1) * HEIGHT / 2);
        bn_guides guides = bn_guides_rows(fixture->guides, i * HEIGHT / 2, (i + 1) * HEIGHT / 2);
        bn_convergence_check(&bands[i], got + i * ROWS / 2 * COLUMNS, fixture->pool,
                             &(bn_filter_input){&film, &guides}, MOST_SAMPLES, NULL);
    }
    assert_memory_equal(got, want, sizeof want);
    assert_near(bands[0].paths_left + bands[1].paths_left, whole.paths_left, 0);
    bn_fixture_destroy(fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_plain_wall_stops_and_glitter_goes_on),
        cmocka_unit_test(test_a_band_is_judged_as_it_is_in_the_whole_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
