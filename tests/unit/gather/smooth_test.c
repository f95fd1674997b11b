#include "tests/unit/check.h"
#include "tests/unit/film/fixture.h"

enum { WIDTH = 96, HEIGHT = 64, MIDDLE = WIDTH / 2 };

/* What pixel (x, y) sees, given noise with a mean of 1. */
typedef bn_fixture_sample subject(bn_fixture *fixture, uint32_t x, uint32_t y, float noise);

static bn_fixture *shoot(subject *sample_at, int samples) {
    bn_fixture *fixture = bn_fixture_create(WIDTH, HEIGHT);
    for (uint32_t pixel = 0; pixel < WIDTH * HEIGHT; pixel++)
        for (int i = 0; i < samples; i++)
            bn_fixture_add(
                fixture, pixel, BN_BOTH_HALVES,
                sample_at(fixture, pixel % WIDTH, pixel / WIDTH, bn_fixture_noise(fixture)));
    return fixture;
}

static const float *gathered(bn_fixture *fixture) {
    return bn_fixture_pass(fixture, bn_fixture_settings(BN__GATHER__MODE__SMOOTH), BN__PASS__BEAUTY)
        ->rgb[1];
}

static double mean_of(const float *plane, uint32_t left, uint32_t right) {
    double sum = 0;
    for (size_t y = 0; y < HEIGHT; y++)
        for (size_t x = left; x < right; x++) sum += plane[y * WIDTH + x];
    return sum / HEIGHT / (right - left);
}

static float print_at(uint32_t x, uint32_t y) { return (x + y) % 2 ? 0.8f : 0.1f; }

static bn_fixture_sample wallpaper(bn_fixture *fixture, uint32_t x, uint32_t y, float noise) {
    return (bn_fixture_sample){.albedo = bn_splat(print_at(x, y)),
                               .diffuse = bn_splat(print_at(x, y) * noise)};
}

static void test_noise_goes_and_a_texture_stays(void **state) {
    bn_fixture *fixture = shoot(wallpaper, 1);
    const float *picture = gathered(fixture);
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
        assert_near(picture[i] / print_at(i % WIDTH, i / WIDTH), 1, 0.25);
    bn_fixture_destroy(fixture);
}

static void test_a_pixel_with_enough_samples_borrows_nothing(void **state) {
    bn_fixture *fixture = shoot(wallpaper, 5);
    Bn__Gather gather = bn_fixture_settings(BN__GATHER__MODE__SMOOTH);
    BN_SET(&gather, samples, 4);
    const bn_picture *picture = bn_fixture_pass(fixture, gather, BN__PASS__INDIRECT);
    for (size_t i = 0; i < WIDTH * HEIGHT; i++)
        assert_near(picture->rgb[0][i], bn_film_mean(fixture->film, BN_DIFFUSE, i).x, 1e-5);
    bn_fixture_destroy(fixture);
}

static bn_fixture_sample fireflies(bn_fixture *fixture, uint32_t x, uint32_t y, float noise) {
    return (bn_fixture_sample){.albedo = bn_splat(1),
                               .diffuse = bn_splat(x % 16 == 8 && y % 16 == 8 ? 257 : 1)};
}

static void test_fireflies_are_spread_and_their_light_is_kept(void **state) {
    bn_fixture *fixture = shoot(fireflies, 1);
    const float *picture = gathered(fixture);
    assert_near(mean_of(picture, 0, WIDTH), 2, 0.1);
    for (size_t i = 0; i < WIDTH * HEIGHT; i++) assert_near(picture[i], 2, 1);
    bn_fixture_destroy(fixture);
}

/* As from the sky through a hairline gap: few of a pixel's many samples find any. */
static bn_fixture_sample rare_direct_light(bn_fixture *fixture, uint32_t x, uint32_t y,
                                           float noise) {
    bool found =
        x % 16 == 8 && y % 16 == 8 && fixture->film->counts[BN_HALF_DIRECT][y * WIDTH + x] == 0;
    return (bn_fixture_sample){
        .albedo = bn_splat(1), .direct = bn_splat(found ? 64 * 64 : 0), .diffuse = bn_splat(1)};
}

static void test_a_firefly_among_many_samples_leaves_no_ring(void **state) {
    bn_fixture *fixture = shoot(rare_direct_light, 64);
    const float *picture = gathered(fixture);
    for (size_t i = 0; i < WIDTH * HEIGHT; i++) assert_near(picture[i], 1.25, 0.5);
    bn_fixture_destroy(fixture);
}

static bn_fixture_sample shadow(bn_fixture *fixture, uint32_t x, uint32_t y, float noise) {
    return (bn_fixture_sample){
        .albedo = bn_splat(1), .direct = bn_splat(x < MIDDLE ? 0 : 10), .diffuse = bn_splat(noise)};
}

static bn_fixture_sample corner(bn_fixture *fixture, uint32_t x, uint32_t y, float noise) {
    if (x < MIDDLE)
        bn_fixture_show_plane(fixture, y * WIDTH + x, bn_v3(-0.01f, 0, 0), bn_v3(1, 0, 0));
    return (bn_fixture_sample){.albedo = bn_splat(1),
                               .diffuse = bn_splat((x < MIDDLE ? 1 : 11) * noise)};
}

static bn_fixture_sample corner_in_a_mirror(bn_fixture *fixture, uint32_t x, uint32_t y,
                                            float noise) {
    if (x < MIDDLE) fixture->guides->beyond_depth[y * WIDTH + x] = 20 * BN_FIXTURE_WALL;
    return (bn_fixture_sample){.glossy_albedo = bn_splat(1),
                               .glossy = bn_splat((x < MIDDLE ? 1 : 11) * noise)};
}

static void test_edges_stay_sharp(void **state) {
    subject *const subjects[] = {shadow, corner, corner_in_a_mirror};
    for (int i = 0; i < 6; i++) {
        bn_fixture *fixture = shoot(subjects[i / 2], i % 2 ? 4 : 1);
        const float *picture = gathered(fixture);
        assert_near(mean_of(picture, MIDDLE - 1, MIDDLE), 1, 0.15);
        assert_near(mean_of(picture, MIDDLE, MIDDLE + 1), 11, 1);
        bn_fixture_destroy(fixture);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_noise_goes_and_a_texture_stays),
        cmocka_unit_test(test_a_pixel_with_enough_samples_borrows_nothing),
        cmocka_unit_test(test_fireflies_are_spread_and_their_light_is_kept),
        cmocka_unit_test(test_a_firefly_among_many_samples_leaves_no_ring),
        cmocka_unit_test(test_edges_stay_sharp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
