#include "shared/film/history.h"
#include "tests/unit/check.h"
#include "tests/unit/film/fixture.h"

enum { SIDE = 48, PIXELS = SIDE * SIDE, SAMPLES = 16 };

static const float POST_LIGHT = 100;

static float wall_light(bn_vec3 at) { return 5 + at.x + at.y; }

/* A bright post, one metre in front of the wall, seen from `camera_x`. */
static bn_fixture *post_and_wall(uint32_t side, float camera_x) {
    bn_fixture *fixture = bn_fixture_create(side, side);
    fixture->guides->camera.position.x = camera_x;
    for (size_t pixel = 0; pixel < bn_fixture_pixels(fixture); pixel++) {
        bn_fixture_show_plane(fixture, pixel, bn_v3(0, 0, 1 - BN_FIXTURE_WALL), bn_v3(0, 0, 1));
        if (fabsf(fixture->guides->position[0][pixel]) > 0.15f)
            bn_fixture_show_plane(fixture, pixel, bn_v3(0, 0, -BN_FIXTURE_WALL), bn_v3(0, 0, 1));
    }
    return fixture;
}

static float light_of(const bn_fixture *fixture, size_t pixel) {
    bn_vec3 at = bn_planes_get(fixture->guides->position, pixel);
    return at.z > 0.5f - BN_FIXTURE_WALL ? POST_LIGHT : wall_light(at);
}

static bn_fixture *rendered(bn_fixture *fixture, float albedo, float glossy_albedo) {
    for (size_t i = 0; i < SAMPLES * bn_fixture_pixels(fixture); i++) {
        bn_fixture_sample sample = {.direct = bn_splat(3),
                                    .diffuse = bn_splat(light_of(fixture, i / SAMPLES)),
                                    .albedo = bn_splat(albedo),
                                    .glossy_albedo = bn_splat(glossy_albedo)};
        bn_fixture_add(fixture, i / SAMPLES, BN_BOTH_HALVES, sample);
    }
    return fixture;
}

/* Destroys `from`. */
static void reproject(bn_fixture *from, float max_samples, bn_fixture *to) {
    bn_history_reproject(to->pool, from->film, from->guides, max_samples, to->film, to->guides);
    bn_fixture_destroy(from);
}

static float indirect_count(const bn_fixture *fixture, size_t pixel) {
    return fixture->film->counts[BN_HALF_INDIRECT][pixel];
}

static void test_light_follows_its_surface_and_leaves_no_ghost(void **state) {
    bn_fixture *to = post_and_wall(SIDE, 0.5f);
    reproject(rendered(post_and_wall(SIDE, 0), 0.5f, 0), 4, to);
    size_t hidden_before = 0;
    for (size_t pixel = 0; pixel < PIXELS; pixel++) {
        assert_near(to->film->counts[BN_HALF_DIRECT][pixel], 0, 0);
        float x = fabsf(to->guides->position[0][pixel]);
        bool on_wall = light_of(to, pixel) != POST_LIGHT;
        if (on_wall && (x < 0.17f || x > 1.05f)) {
            assert_near(indirect_count(to, pixel), 0, 0);
            hidden_before++;
        }
        if (on_wall && x > 0.25f && x < 0.95f) assert_near(indirect_count(to, pixel), 4, 1e-5);
        if (indirect_count(to, pixel) > 0)
            assert_near(bn_film_mean(to->film, BN_DIFFUSE, pixel).y, light_of(to, pixel), 0.07);
    }
    assert_true(hidden_before > PIXELS / 5);
    bn_fixture_destroy(to);
}

/* Each step is under half a pixel, so the pixel underneath would always be the same one. */
static void test_light_stays_in_its_place_through_a_slow_move(void **state) {
    bn_fixture *from = rendered(post_and_wall(SIDE, 0), 0.5f, 0), *to = NULL;
    float pixel_width = BN_FIXTURE_WALL * from->guides->camera.pixel_size;
    for (int step = 1; step <= 20; step++, from = to)
        reproject(from, SAMPLES, to = post_and_wall(SIDE, 0.3f * pixel_width * (float)step));
    const size_t pixel = SIDE / 2 * SIDE + 3;
    assert_near(bn_film_mean(to->film, BN_DIFFUSE, pixel).y, light_of(to, pixel), pixel_width);
    bn_fixture_destroy(to);
}

static void test_reflections_are_not_carried_over(void **state) {
    bn_fixture *to = post_and_wall(SIDE, 0.05f);
    memset(to->guides->roughness, 0, PIXELS * sizeof(float));
    reproject(rendered(post_and_wall(SIDE, 0), 0, 0.9f), 4, to);
    for (size_t pixel = 0; pixel < PIXELS; pixel++) assert_near(indirect_count(to, pixel), 0, 0);
    bn_fixture_destroy(to);
}

static void test_a_coarse_picture_shares_its_samples_and_takes_the_new_texture(void **state) {
    bn_fixture *to = post_and_wall(SIDE, 0);
    const size_t textured = 10 * SIDE + 8, empty = textured + 1;
    bn_fixture_add(to, textured, BN_DIRECT_HALF, (bn_fixture_sample){.albedo = bn_splat(0.8f)});
    bn_fixture *coarse = rendered(post_and_wall(SIDE / 2, 0), 0.4f, 0);
    float light = light_of(coarse, 5 * SIDE / 2 + 4); /* Of the pixel that covers both. */
    reproject(coarse, 100, to);
    assert_near(indirect_count(to, empty), SAMPLES / 4.0, 1e-5);
    assert_near(bn_film_mean(to->film, BN_DIFFUSE, empty).y, light, 1e-4);
    assert_near(bn_film_mean(to->film, BN_DIFFUSE, textured).y / light, 2, 0.06);
    assert_near(to->film->counts[BN_HALF_DIRECT][textured], 1, 0);
    bn_fixture_destroy(to);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_light_follows_its_surface_and_leaves_no_ghost),
        cmocka_unit_test(test_light_stays_in_its_place_through_a_slow_move),
        cmocka_unit_test(test_reflections_are_not_carried_over),
        cmocka_unit_test(test_a_coarse_picture_shares_its_samples_and_takes_the_new_texture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
