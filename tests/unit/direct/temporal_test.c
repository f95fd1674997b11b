#include "services/direct/stream/temporal.h"
#include "shared/display/display.h"
#include "tests/unit/check.h"
#include "tests/unit/film/fixture.h"

enum { SMALL = 32, SCALE = 4, SIDE = SMALL * SCALE, FRAMES = 24, BORDER = 24 };

/* A slanted edge on the wall. */
static uint8_t paint_at(const bn_camera *camera, float x, float y) {
    bn_ray ray = bn_camera_ray(camera, (bn_vec2){x, y});
    bn_vec3 at = bn_add_scaled(ray.origin, ray.direction, -BN_FIXTURE_WALL / ray.direction.z);
    return at.x + 0.15f * at.y > 0.3f ? 220 : 20;
}

static void photograph(const bn_camera *camera, bn_bitmap *out) {
    bn_bitmap_resize(out, camera->width, camera->height);
    for (size_t y = 0; y < out->height; y++)
        for (size_t x = 0; x < out->width; x++)
            memset(&out->rgbx[4 * (y * out->width + x)],
                   paint_at(camera, (float)x + 0.5f, (float)y + 0.5f), 4);
}

static double squared_error(const bn_bitmap *frame, const bn_camera *camera) {
    double sum = 0;
    for (size_t y = BORDER; y < SIDE - BORDER; y++)
        for (size_t x = BORDER; x < SIDE - BORDER; x++)
            sum += pow(frame->rgbx[4 * (y * SIDE + x)] -
                           paint_at(camera, (float)x + 0.5f, (float)y + 0.5f),
                       2);
    return sum;
}

typedef struct {
    bn_fixture *fixture;
    bn_camera camera; /* Of the last frame. */
    bn_bitmap draft, last, frame;
    double enlarged_error, blended_error;
} viewer;

static viewer viewer_open(void) {
    viewer v = {bn_fixture_create(SMALL, SMALL)};
    v.camera = v.fixture->guides->camera;
    v.camera.width = v.camera.height = SIDE;
    v.camera.pixel_size /= SCALE;
    bn_bitmap_resize(&v.last, SIDE, SIDE);
    bn_bitmap_resize(&v.frame, SIDE, SIDE);
    memset(v.last.rgbx, 128, 4 * SIDE * SIDE);
    return v;
}

static void show(viewer *v, float camera_x, bn_vec2 jitter) {
    bn_guides *guides = v->fixture->guides;
    guides->camera.position.x = camera_x;
    guides->camera.shift_px = jitter;
    for (size_t pixel = 0; pixel < SMALL * SMALL; pixel++)
        bn_fixture_show_plane(v->fixture, pixel, bn_v3(0, 0, -BN_FIXTURE_WALL), bn_v3(0, 0, 1));
    photograph(&guides->camera, &v->draft);
    bn_temporal_input input = {&v->draft, guides, jitter, &v->last, v->camera, v->camera};
    input.camera.position.x = v->camera.position.x = camera_x;
    bn_bitmap_resample_shifted(v->fixture->pool, &v->draft, jitter, &v->frame);
    v->enlarged_error += squared_error(&v->frame, &v->camera);
    bn_temporal_blend(v->fixture->pool, &input, &v->frame);
    v->blended_error += squared_error(&v->frame, &v->camera);
    memcpy(v->last.rgbx, v->frame.rgbx, 4 * SIDE * SIDE);
}

static void viewer_close(viewer *v) {
    bn_bitmap_free(&v->draft);
    bn_bitmap_free(&v->last);
    bn_bitmap_free(&v->frame);
    bn_fixture_destroy(v->fixture);
}

static void test_jittered_drafts_add_up_to_a_truer_edge(void **state) {
    viewer v = viewer_open();
    for (int i = 0; i < 2 * FRAMES; i++) {
        if (i == FRAMES) v.enlarged_error = v.blended_error = 0;
        bn_vec2 u = bn_rng_vec2(&v.fixture->rng);
        show(&v, 0.013f * (float)i, (bn_vec2){u.x - 0.5f, u.y - 0.5f});
    }
    assert_true(v.blended_error < 0.8 * v.enlarged_error);
    viewer_close(&v);
}

static void test_what_the_draft_does_not_show_leaves_no_ghost(void **state) {
    viewer v = viewer_open();
    show(&v, 0, (bn_vec2){0, 0});
    assert_int_equal(v.frame.rgbx[4 * (SIDE / 2 * SIDE + BORDER)], 20);
    assert_int_equal(v.frame.rgbx[4 * (SIDE / 2 * SIDE + SIDE - 8)], 220);
    viewer_close(&v);
}

static void test_a_draft_that_is_stretched_to_fit_does_not_push_the_picture_along(void **state) {
    viewer v = viewer_open();
    v.fixture->guides->camera.pixel_size *= 1.05f;
    for (int i = 0; i < FRAMES; i++) show(&v, -0.3f, (bn_vec2){0, 0});
    bn_bitmap_resample_shifted(v.fixture->pool, &v.draft, (bn_vec2){0, 0}, &v.frame);
    double moved_px = 0;
    for (size_t i = 0; i < 4 * SIDE * SIDE; i += 4)
        moved_px += (v.last.rgbx[i] - v.frame.rgbx[i]) / (220.0 - 20) / SIDE;
    assert_near(moved_px, 0, 0.25);
    viewer_close(&v);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_jittered_drafts_add_up_to_a_truer_edge),
        cmocka_unit_test(test_what_the_draft_does_not_show_leaves_no_ghost),
        cmocka_unit_test(test_a_draft_that_is_stretched_to_fit_does_not_push_the_picture_along),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
