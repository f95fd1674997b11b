#include "tests/unit/check.h"
#include "tests/unit/film/studio.h"

enum { WIDTH = 96, HEIGHT = 64, MIDDLE = WIDTH / 2 };

/* What pixel (x, y) sees, given noise with a mean of 1. */
typedef bn_studio_sample subject(bn_studio *studio, uint32_t x, uint32_t y, float noise);

static bn_studio *shoot(subject *sample_at, int samples) {
    bn_studio *studio = bn_studio_create(WIDTH, HEIGHT);
    for (uint32_t pixel = 0; pixel < WIDTH * HEIGHT; pixel++)
        for (int i = 0; i < samples; i++)
            bn_studio_add(studio, pixel, BN_BOTH_HALVES,
                          sample_at(studio, pixel % WIDTH, pixel / WIDTH, bn_studio_noise(studio)));
    return studio;
}

static const float *gathered(bn_studio *studio) {
    return bn_studio_develop(studio, bn_studio_gather(BN__GATHER__MODE__SMOOTH), BN__PASS__BEAUTY)
        ->rgb[1];
}

static double mean_of(const float *plane, uint32_t left, uint32_t right) {
    double sum = 0;
    for (size_t y = 0; y < HEIGHT; y++)
        for (size_t x = left; x < right; x++) sum += plane[y * WIDTH + x];
    return sum / HEIGHT / (right - left);
}

static float print_at(uint32_t x, uint32_t y) { return (x + y) % 2 ? 0.8f : 0.1f; }

static bn_studio_sample wallpaper(bn_studio *studio, uint32_t x, uint32_t y, float noise) {
    return (bn_studio_sample){.albedo = bn_splat(print_at(x, y)),
                              .diffuse = bn_splat(print_at(x, y) * noise)};
}

static void test_noise_goes_and_a_texture_stays(void **state) {
    bn_studio *studio = shoot(wallpaper, 1);
    const float *picture = gathered(studio);
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
        assert_near(picture[i] / print_at(i % WIDTH, i / WIDTH), 1, 0.25);
    bn_studio_destroy(studio);
}

static void test_a_pixel_with_enough_samples_borrows_nothing(void **state) {
    bn_studio *studio = shoot(wallpaper, 5);
    Bn__Gather gather = bn_studio_gather(BN__GATHER__MODE__SMOOTH);
    BN_SET(&gather, samples, 4);
    const bn_picture *picture = bn_studio_develop(studio, gather, BN__PASS__INDIRECT);
    for (size_t i = 0; i < WIDTH * HEIGHT; i++)
        assert_near(picture->rgb[0][i], bn_film_mean(studio->film, BN_DIFFUSE, i).x, 1e-5);
    bn_studio_destroy(studio);
}

static bn_studio_sample fireflies(bn_studio *studio, uint32_t x, uint32_t y, float noise) {
    return (bn_studio_sample){.albedo = bn_splat(1),
                              .diffuse = bn_splat(x % 16 == 8 && y % 16 == 8 ? 257 : 1)};
}

static void test_fireflies_are_spread_and_their_light_is_kept(void **state) {
    bn_studio *studio = shoot(fireflies, 1);
    const float *picture = gathered(studio);
    assert_near(mean_of(picture, 0, WIDTH), 2, 0.1);
    for (size_t i = 0; i < WIDTH * HEIGHT; i++) assert_near(picture[i], 2, 1);
    bn_studio_destroy(studio);
}

static bn_studio_sample shadow(bn_studio *studio, uint32_t x, uint32_t y, float noise) {
    return (bn_studio_sample){
        .albedo = bn_splat(1), .direct = bn_splat(x < MIDDLE ? 0 : 10), .diffuse = bn_splat(noise)};
}

static bn_studio_sample corner(bn_studio *studio, uint32_t x, uint32_t y, float noise) {
    if (x < MIDDLE)
        bn_studio_show_plane(studio, y * WIDTH + x, bn_v3(-0.01f, 0, 0), bn_v3(1, 0, 0));
    return (bn_studio_sample){.albedo = bn_splat(1),
                              .diffuse = bn_splat((x < MIDDLE ? 1 : 11) * noise)};
}

static bn_studio_sample corner_in_a_mirror(bn_studio *studio, uint32_t x, uint32_t y, float noise) {
    if (x < MIDDLE) studio->guides->beyond_depth[y * WIDTH + x] = 20 * BN_STUDIO_WALL;
    return (bn_studio_sample){.glossy_albedo = bn_splat(1),
                              .glossy = bn_splat((x < MIDDLE ? 1 : 11) * noise)};
}

static void test_edges_stay_sharp(void **state) {
    subject *const subjects[] = {shadow, corner, corner_in_a_mirror};
    for (int i = 0; i < 6; i++) {
        bn_studio *studio = shoot(subjects[i / 2], i % 2 ? 4 : 1);
        const float *picture = gathered(studio);
        assert_near(mean_of(picture, MIDDLE - 1, MIDDLE), 1, 0.15);
        assert_near(mean_of(picture, MIDDLE, MIDDLE + 1), 11, 1);
        bn_studio_destroy(studio);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_noise_goes_and_a_texture_stays),
        cmocka_unit_test(test_a_pixel_with_enough_samples_borrows_nothing),
        cmocka_unit_test(test_fireflies_are_spread_and_their_light_is_kept),
        cmocka_unit_test(test_edges_stay_sharp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
