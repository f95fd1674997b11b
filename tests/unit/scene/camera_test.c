#include "shared/scene/camera.h"

#include "shared/base/rng.h"
#include "tests/unit/check.h"

enum { WIDTH = 200, HEIGHT = 100 };

static Bn__Vec3 origin, eye, target, up;

/* From eye height towards -Z, and `rise` metres upwards over 4 m. */
static Bn__Camera looking(double rise) {
    origin = bn_vec3_message(0, 0, 0);
    eye = bn_vec3_message(0, 1.5, 0);
    target = bn_vec3_message(0, 1.5 + rise, -4);
    up = bn_vec3_message(0, 1, 0);
    Bn__Camera camera = BN__CAMERA__INIT;
    camera.position = &eye, camera.target = &target, camera.up = &up;
    return camera;
}

static bn_camera make(const Bn__Camera *camera) {
    assert_true(bn_camera_check(camera, &(bn_error){0}));
    return bn_camera_make(camera, &origin, WIDTH, HEIGHT);
}

static bn_vec2 place_of(const bn_camera *camera, bn_vec3 point) {
    bn_vec2 pixel = {0};
    assert_true(bn_camera_project(camera, point, &pixel));
    return pixel;
}

static void test_projection_undoes_the_ray_of_every_kind_and_band(void **state) {
    bn_rng rng = bn_rng_seed(1);
    for (int kind = 0; kind < 4; kind++) {
        Bn__Camera given = looking(1);
        given.shift_x = 0.3, given.shift_y = -0.2;
        given.orthographic = kind == 1, given.panorama = kind == 2, given.level = kind == 3;
        bn_camera whole = make(&given), band = bn_camera_rows(&whole, 10, 30);
        for (int i = 0; i < 100; i++) {
            bn_vec2 pixel = {1 + (WIDTH - 2) * bn_rng_float(&rng), 30 * bn_rng_float(&rng)};
            bn_ray ray = bn_camera_ray(&band, pixel);
            bn_vec2 back = place_of(&whole, bn_add_scaled(ray.origin, ray.direction, 3));
            assert_near(back.x, pixel.x, 2e-3);
            assert_near(back.y, pixel.y + 10, 2e-3);
        }
    }
}

static void test_a_shift_moves_the_frame_right_and_up(void **state) {
    Bn__Camera given = looking(0);
    given.shift_x = 0.25, given.shift_y = 0.1;
    bn_camera camera = make(&given);
    bn_vec2 pixel = place_of(&camera, bn_vec3_of(&target));
    assert_near(pixel.x, 75, 1e-3);
    assert_near(pixel.y, 60, 1e-3);
}

static void test_level_keeps_verticals_upright_and_the_target_in_the_middle(void **state) {
    Bn__Camera given = looking(1.5);
    given.level = true;
    up.x = 0.2;
    bn_camera camera = make(&given);
    assert_near(place_of(&camera, bn_v3(1, 0, -3)).x, place_of(&camera, bn_v3(1, 3, -3)).x, 1e-3);
    assert_near(place_of(&camera, bn_vec3_of(&target)).y, HEIGHT / 2.0, 1e-3);
}

static void test_a_panorama_is_level_with_its_right_to_the_right(void **state) {
    Bn__Camera given = looking(2);
    given.panorama = true;
    for (int straight_down = 0; straight_down < 2; straight_down++) {
        bn_camera camera = make(&given);
        assert_near(bn_camera_ray(&camera, (bn_vec2){100, 50}).direction.z, -1, 1e-6);
        assert_near(bn_camera_ray(&camera, (bn_vec2){150, 50}).direction.x, 1, 1e-6);
        assert_near(bn_camera_ray(&camera, (bn_vec2){30, 0}).direction.y, 1, 1e-6);
        target = bn_vec3_message(0, 0, 0);
        up = bn_vec3_message(0, 0, -1);
    }
}

static void test_a_lens_is_sharp_at_its_focus_and_as_wide_as_its_f_stop(void **state) {
    Bn__Camera given = looking(0);
    given.yfov_deg = 2 * atan(12.0 / 50) * 180 / M_PI;
    given.f_stop = 2;
    bn_camera camera = make(&given);
    bn_vec2 pixel = {20, 30};
    bn_ray ray = bn_camera_lens_ray(&camera, pixel, (bn_vec2){1, 0.3f});
    assert_near(bn_length(bn_sub(ray.origin, camera.position)), 0.050 / 2 / 2, 1e-6);
    bn_vec2 back =
        place_of(&camera, bn_add_scaled(ray.origin, ray.direction, -4 / ray.direction.z));
    assert_near(back.x, pixel.x, 1e-3);
    assert_near(back.y, pixel.y, 1e-3);
}

static void test_clipping_is_by_planes_and_joins_the_section(void **state) {
    Bn__Camera given = looking(0);
    given.near_m = 1, given.far_m = 9;
    BN_SET(&given, section_height, 2.5);
    bn_camera camera = make(&given);
    float near = 0, far = 0;
    bn_ray low = bn_camera_ray(&camera, (bn_vec2){0, HEIGHT});
    bn_camera_clip(&camera, &low, &near, &far);
    assert_near(near * low.direction.z, -1, 1e-5);
    assert_near(far * low.direction.z, -9, 1e-5);
    bn_ray high = bn_camera_ray(&camera, (bn_vec2){0, 0});
    bn_camera_clip(&camera, &high, &near, &far);
    assert_near(1.5f + far * high.direction.y, 2.5, 1e-5);

    bn_error err;
    given.far_m = 0.5;
    assert_false(bn_camera_check(&given, &err));
    assert_contains(err.text, "beyond the near");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_projection_undoes_the_ray_of_every_kind_and_band),
        cmocka_unit_test(test_a_shift_moves_the_frame_right_and_up),
        cmocka_unit_test(test_level_keeps_verticals_upright_and_the_target_in_the_middle),
        cmocka_unit_test(test_a_panorama_is_level_with_its_right_to_the_right),
        cmocka_unit_test(test_a_lens_is_sharp_at_its_focus_and_as_wide_as_its_f_stop),
        cmocka_unit_test(test_clipping_is_by_planes_and_joins_the_section),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
