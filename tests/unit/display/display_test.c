#include "shared/base/color.h"
#include "shared/base/memory.h"
#include "shared/display/display.h"
#include "tests/unit/check.h"
#include "tests/unit/film/fixture.h"

enum { WIDTH = 160, HEIGHT = 90, PIXELS = WIDTH * HEIGHT };

static bn_pool *pool;
static bn_picture picture;
static bn_bitmap bitmap;

static int set_up(void **state) {
    pool = bn_pool_create(2);
    bn_picture_resize(&picture, WIDTH, HEIGHT);
    return 0;
}

static int tear_down(void **state) {
    bn_pool_destroy(pool);
    bn_picture_free(&picture);
    bn_bitmap_free(&bitmap);
    return 0;
}

static Bn__Display curve(Bn__Display__ToneMap tone_map) {
    Bn__Display display = BN__DISPLAY__INIT;
    BN_SET(&display, tone_map, tone_map);
    return display;
}

static bn_vec3 shown_as(bn_vec3 value, Bn__Pass pass, Bn__Display display, float stops) {
    bn_picture one = {1, 1, {&value.x, &value.y, &value.z}};
    bn_display_look(pool, &one, pass, &display, (bn_look){stops, NAN}, &bitmap);
    return bn_v3(bitmap.rgbx[0], bitmap.rgbx[1], bitmap.rgbx[2]);
}

static bn_vec3 shown(bn_vec3 light, Bn__Display display) {
    return shown_as(light, BN__PASS__BEAUTY, display, 0);
}

static void assert_shows(bn_vec3 bytes, bn_vec3 linear) {
    assert_near(bytes.x, 255 * bn_srgb_encode(linear.x), 0.55);
    assert_near(bytes.y, 255 * bn_srgb_encode(linear.y), 0.55);
    assert_near(bytes.z, 255 * bn_srgb_encode(linear.z), 0.55);
}

static void test_linear_gives_every_srgb_code_back(void **state) {
    for (int code = 0; code < 256; code++) {
        bn_vec3 light = bn_splat(bn_srgb_decode((float)code / 255));
        assert_near(shown(light, curve(BN__DISPLAY__TONE_MAP__LINEAR)).y, code, 0);
    }
}

static void test_exposure_and_compensation_add_but_spare_the_albedo(void **state) {
    Bn__Display display = curve(BN__DISPLAY__TONE_MAP__LINEAR);
    BN_SET(&display, compensation_stops, -1);
    assert_shows(shown_as(bn_splat(0.1f), BN__PASS__DIRECT, display, 3), bn_splat(0.4f));
    assert_shows(shown_as(bn_splat(0.1f), BN__PASS__ALBEDO, display, 3), bn_splat(0.1f));
}

static void test_filmic_keeps_middle_grey_rises_steadily_and_burns_to_white(void **state) {
    Bn__Display filmic = curve(BN__DISPLAY__TONE_MAP__FILMIC);
    assert_shows(shown(bn_splat(0.18f), filmic), bn_splat(0.18f));
    assert_shows(shown(bn_v3(0, NAN, -1), filmic), bn_splat(0));
    assert_shows(shown(bn_v3(INFINITY, 0, 0), filmic), bn_splat(1));
    for (int stops = -9; stops < 3; stops++)
        assert_true(shown(bn_splat(exp2f(stops)), filmic).y <
                    shown(bn_splat(exp2f(stops + 1)), filmic).y);
}

static void test_neutral_follows_its_specification(void **state) {
    Bn__Display neutral = curve(BN__DISPLAY__TONE_MAP__NEUTRAL);
    assert_shows(shown(bn_v3(0.7f, 0.3f, 0.1f), neutral), bn_v3(0.66f, 0.26f, 0.06f));
    assert_shows(shown(bn_splat(0.04f), neutral), bn_splat(0.01f));
    /* The peak of 2 is compressed to 1 - 0.24^2 / 1.48, and mixed with 13.48% of white. */
    assert_shows(shown(bn_v3(2.04f, 1.04f, 0.24f), neutral), bn_v3(0.9611f, 0.5453f, 0.2127f));
}

static void test_white_balance_makes_that_lamp_white(void **state) {
    Bn__Display display = curve(BN__DISPLAY__TONE_MAP__LINEAR);
    bn_vec3 daylight = bn_scale(bn_rgb_from_kelvin(6500), 0.5f);
    BN_SET(&display, white_balance_k, 3000);
    assert_shows(shown(bn_scale(bn_rgb_from_kelvin(3000), 0.5f), display), daylight);
}

/* NAN if there is no light to meter. */
static float metered_stops(void) {
    Bn__Display display = BN__DISPLAY__INIT;
    display.hold_stops = NAN;
    return bn_look_resolve(&picture, &display).exposure_stops;
}

/* A textured square of `side` pixels, about as bright as `model`, on a plain background. */
static float metered_model(float model, size_t side, float background) {
    bn_rng rng = bn_rng_seed(1);
    for (size_t pixel = 0; pixel < PIXELS; pixel++) {
        bool inside =
            pixel % WIDTH - (WIDTH - side) / 2 < side && pixel / WIDTH - (HEIGHT - side) / 2 < side;
        float light = inside ? model * (0.5f + bn_rng_float(&rng)) : background;
        bn_planes_set(picture.rgb, pixel, bn_splat(light));
    }
    return model * exp2f(metered_stops());
}

static void test_the_meter_exposes_for_the_subject(void **state) {
    assert_near(metered_model(1e-4f, HEIGHT, 1e-4f), 0.22, 0.02);
    assert_near(metered_model(3e4f, HEIGHT, 3e4f), 0.22, 0.02);
    assert_near(metered_model(7, 6, 0), 0.22, 0.04);
    assert_near(metered_model(7, 40, 70), 0.17, 0.06);
    metered_model(0, 0, 0);
    assert_true(isnan(metered_stops()));
}

static void test_the_meter_ignores_a_small_bright_lamp(void **state) {
    metered_model(1, HEIGHT, 1);
    float before = metered_stops();
    for (size_t i = 0; i < 100; i++)
        bn_planes_set(picture.rgb, (20 + i / 10) * WIDTH + 70 + i % 10, bn_splat(1e6f));
    assert_near(metered_stops(), before, 0.05);
}

static void test_false_colour_has_a_round_legend_and_grows_lighter(void **state) {
    for (size_t pixel = 0; pixel < PIXELS; pixel++)
        bn_planes_set(picture.rgb, pixel, bn_splat(12 * powf(75, (float)pixel / PIXELS)));
    picture.rgb[0][1] = 1e9f;
    Bn__Display display = BN__DISPLAY__INIT;
    bn_legend legend = bn_display_look(pool, &picture, BN__PASS__ILLUMINANCE, &display,
                                       (bn_look){5, NAN}, &bitmap);
    assert_near(legend.min, 10, 0);
    assert_near(legend.max, 1000, 0);
    float last = 0;
    for (size_t y = 0; y < HEIGHT; y += 3) {
        const uint8_t *bytes = bitmap.rgbx + 4 * y * WIDTH;
        float lightness = bn_luminance(bn_v3(bytes[0], bytes[1], bytes[2]));
        assert_true(lightness > last);
        last = lightness;
    }
}

static void test_normals_are_colours_and_no_surface_is_black(void **state) {
    Bn__Display display = BN__DISPLAY__INIT;
    bn_vec3 up = shown_as(bn_v3(0, 1, 0), BN__PASS__NORMAL, display, 0);
    assert_near(bn_length(bn_sub(up, bn_v3(128, 255, 128))), 0, 0);
    assert_shows(shown_as(bn_splat(0), BN__PASS__NORMAL, display, 0), bn_splat(0));
    assert_shows(shown_as(bn_splat(0), BN__PASS__POSITION, display, 0), bn_splat(0));
}

static void test_resampling_keeps_ramps_in_place(void **state) {
    bn_bitmap_resize(&bitmap, 60, 40);
    for (size_t pixel = 0; pixel < 60 * 40; pixel++)
        memcpy(bitmap.rgbx + 4 * pixel, (uint8_t[]){pixel % 60 * 4, pixel / 60 * 6, 255, 255}, 4);
    const uint32_t sizes[][2] = {{60, 40}, {241, 163}, {19, 13}, {1, 1}, {90, 20}};
    for (size_t i = 0; i < BN_COUNT(sizes); i++) {
        bn_bitmap to = {0};
        bn_bitmap_resize(&to, sizes[i][0], sizes[i][1]);
        bn_bitmap_resample(pool, &bitmap, &to);
        /* When shrinking, the picture's edge cuts off a part of the outer pixels' filter. */
        size_t rim = to.height < 40;
        for (size_t y = rim; y < to.height - rim; y++)
            for (size_t x = rim; x < to.width - rim; x++) {
                const uint8_t *bytes = to.rgbx + 4 * (y * to.width + x);
                assert_near(bytes[0], 4 * bn_clamp((x + 0.5f) * 60 / to.width - 0.5f, 0, 59), 1);
                assert_near(bytes[1], 6 * bn_clamp((y + 0.5f) * 40 / to.height - 0.5f, 0, 39), 1);
                assert_int_equal(bytes[2], 255);
            }
        bn_bitmap_free(&to);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_linear_gives_every_srgb_code_back),
        cmocka_unit_test(test_exposure_and_compensation_add_but_spare_the_albedo),
        cmocka_unit_test(test_filmic_keeps_middle_grey_rises_steadily_and_burns_to_white),
        cmocka_unit_test(test_neutral_follows_its_specification),
        cmocka_unit_test(test_white_balance_makes_that_lamp_white),
        cmocka_unit_test(test_the_meter_exposes_for_the_subject),
        cmocka_unit_test(test_the_meter_ignores_a_small_bright_lamp),
        cmocka_unit_test(test_false_colour_has_a_round_legend_and_grows_lighter),
        cmocka_unit_test(test_normals_are_colours_and_no_surface_is_black),
        cmocka_unit_test(test_resampling_keeps_ramps_in_place),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
