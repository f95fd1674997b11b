/* Metering, white balance, highlight recovery, unlit surfaces and the legend. */
#include "shared/base/color.h"
#include "shared/base/memory.h"
#include "shared/display/display.h"
#include "shared/film/planes.h"
#include "shared/scene/values.h"
#include "tests/unit/simd/each_isa.h"

enum { WIDTH = 320, HEIGHT = 180 };
static const float WALL_NITS = 60;

static bn_pool *pool;
static bn_picture picture;
static bn_bitmap bitmap;

static int set_up(void **state) {
    pool = bn_pool_create(2);
    return 0;
}

static int tear_down(void **state) {
    bn_pool_destroy(pool);
    bn_picture_free(&picture);
    bn_bitmap_free(&bitmap);
    return 0;
}

/* A white wall that darkens to the right, over a wooden floor. Its window shows stripes of `view`
 * times the wall's light, and of half that. */
static void draw_room(uint32_t scale, float kelvin, float view) {
    bn_picture_resize(&picture, scale * WIDTH, scale * HEIGHT);
    bn_picture_set_unlit(&picture, false);
    bn_vec3 lamp = bn_scale(bn_rgb_from_kelvin(kelvin), WALL_NITS);
    for (size_t pixel = 0; pixel < (size_t)picture.width * picture.height; pixel++) {
        size_t x = pixel % picture.width / scale, y = pixel / picture.width / scale;
        bn_vec3 light = bn_scale(lamp, exp2f(0.5f - (float)x / WIDTH));
        if (y >= 130) light = bn_mul(light, bn_v3(0.4f, 0.22f, 0.1f));
        if (view > 0 && x >= 40 && x < 120 && y >= 30 && y < 100)
            light = bn_scale(bn_rgb_from_kelvin(6500), WALL_NITS * view / (float)(1 + x / 20 % 2));
        bn_planes_set(picture.rgb, pixel, light);
    }
}

static bn_vec3 shown_at(size_t x, size_t y) {
    const uint8_t *bytes = bitmap.rgbx + 4 * (y * bitmap.width + x);
    return bn_v3(bytes[0], bytes[1], bytes[2]);
}

static bn_look show(Bn__Display display) {
    bn_look look = bn_look_resolve(&picture, &display);
    bn_display_look(pool, &picture, BN__PASS__BEAUTY, &display, look, &bitmap);
    return look;
}

static const Bn__Display USUAL = BN__DISPLAY__INIT;

static void test_a_white_wall_is_light_whatever_the_window_and_the_size(void **state) {
    draw_room(1, 6500, 0);
    float without_window = show(USUAL).exposure_stops;
    assert_near(shown_at(160, 60).y, 195, 15);
    draw_room(1, 6500, 40);
    float with_window = show(USUAL).exposure_stops;
    assert_near(with_window, without_window, 0.2);
    draw_room(3, 6500, 40);
    assert_near(show(USUAL).exposure_stops, with_window, 0.02);
}

static void test_a_held_exposure_gives_way_only_before_the_picture_is_lost(void **state) {
    draw_room(1, 6500, 0);
    float metered = show(USUAL).exposure_stops;
    const float held_and_got[][2] = {{-3, -3}, {1.5f, 1.5f}, {-9, -4}, {7, 2}};
    for (size_t i = 0; i < BN_COUNT(held_and_got); i++) {
        Bn__Display display = USUAL;
        BN_SET(&display, hold_stops, metered + held_and_got[i][0]);
        assert_near(show(display).exposure_stops - metered, held_and_got[i][1], 1e-4);
    }
}

static void test_automatic_white_follows_the_lamps_and_not_the_floor(void **state) {
    Bn__Display display = USUAL;
    BN_SET(&display, auto_white_balance, true);
    draw_room(1, 6500, 40);
    assert_near(show(display).white_balance_k, 6500, 300);
    draw_room(1, 2700, 0);
    show(USUAL);
    assert_true(shown_at(160, 60).x - shown_at(160, 60).z > 100);
    assert_near(show(display).white_balance_k, 3100, 200);
    assert_near(shown_at(160, 60).x - shown_at(160, 60).z, 20, 15); /* Still a little warm. */
}

static void test_recovery_keeps_the_view_and_draws_no_halo(void **state) {
    Bn__Display off = USUAL;
    BN_SET(&off, highlight_recovery, 0);
    draw_room(1, 6500, 40);
    show(off);
    assert_near(shown_at(50, 60).y, shown_at(70, 60).y, 1);
    float floor = shown_at(100, 150).y;
    show(USUAL);
    assert_true(shown_at(50, 60).y - shown_at(70, 60).y >= 6);
    assert_true(shown_at(70, 60).y > shown_at(39, 60).y);
    assert_near(shown_at(100, 150).y, floor, 0);
    for (size_t y = 100; y < 130; y++) assert_near(shown_at(100, y).y, shown_at(100, 0).y, 0);
}

static void test_vector_recovery_gives_the_scalar_result(void **state) {
    bn_isa isa = bn_test_isa();
    static uint8_t scalar[4 * WIDTH * HEIGHT];
    draw_room(1, 4000, 40);
    bn_isa_limit(BN_ISA_SCALAR);
    show(USUAL);
    memcpy(scalar, bitmap.rgbx, sizeof scalar);
    bn_isa_limit(isa);
    show(USUAL);
    assert_memory_equal(bitmap.rgbx, scalar, sizeof scalar);
}

static void test_an_unlit_surface_keeps_its_colour_and_its_outline_has_no_fringe(void **state) {
    draw_room(1, 6500, 0);
    float metered = show(USUAL).exposure_stops, wall = shown_at(200, 60).y;
    bn_picture_set_unlit(&picture, true);
    for (size_t pixel = 50 * WIDTH; pixel < 70 * WIDTH; pixel++) {
        float share = pixel % WIDTH < 200 ? 0 : pixel % WIDTH == 200 ? 0.5f : 1;
        picture.unlit[pixel] = share;
        bn_planes_set(
            picture.rgb, pixel,
            bn_mix(bn_planes_get(picture.rgb, pixel), bn_splat(bn_srgb_decode(0.2f)), share));
    }
    assert_near(show(USUAL).exposure_stops, metered, 0.1);
    assert_near(shown_at(200, 60).y, (wall + 51) / 2, 4);
    for (int stops = -20; stops <= 20; stops += 20) {
        Bn__Display display = USUAL;
        BN_SET(&display, exposure_stops, (float)stops);
        show(display);
        assert_near(shown_at(250, 60).y, 51, 0);
    }
}

static void test_a_legend_is_drawn_in_a_corner_with_the_scales_colours(void **state) {
    draw_room(1, 6500, 40);
    bn_legend legend =
        bn_display_look(pool, &picture, BN__PASS__ILLUMINANCE, &USUAL, (bn_look){0, NAN}, &bitmap);
    bn_vec3 untouched = shown_at(300, 170);
    bn_legend_draw(&bitmap, legend, BN__PASS__ILLUMINANCE, true);
    assert_near(shown_at(300, 170).x, untouched.x, 0);
    assert_true(shown_at(22, 157).y < 20 && shown_at(181, 157).y > 240);
    size_t ink = 0;
    for (size_t i = 0; i < 190 * 9; i++) ink += shown_at(4 + i % 190, 143 + i / 190).y > 200;
    assert_in_range(ink, 100, 400); /* The title. */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_white_wall_is_light_whatever_the_window_and_the_size),
        cmocka_unit_test(test_a_held_exposure_gives_way_only_before_the_picture_is_lost),
        cmocka_unit_test(test_automatic_white_follows_the_lamps_and_not_the_floor),
        cmocka_unit_test(test_recovery_keeps_the_view_and_draws_no_halo),
        BN_TEST_EACH_ISA(test_vector_recovery_gives_the_scalar_result),
        cmocka_unit_test(test_an_unlit_surface_keeps_its_colour_and_its_outline_has_no_fringe),
        cmocka_unit_test(test_a_legend_is_drawn_in_a_corner_with_the_scales_colours),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
