/* What is learned changes a picture's noise, and nothing else. */
#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/rng.h"
#include "shared/render/learn/learned.h"
#include "tests/unit/check.h"
#include "tests/unit/render/boxes.h"

enum { WIDTH = 32, HEIGHT = 18, PIXELS = WIDTH * HEIGHT, SAMPLES = 8, RUNS = 16 };

typedef enum { WINDOW, SKYLIGHT, SLIT, NO_ROOF } opening;

/* Thick walls, at an angle to the axes, on a ground. */
static void build_room(opening kind, bn_test_view *view) {
    bn_boxes boxes = bn_boxes_start(0.6f);
    bn_boxes_add(&boxes, "Ground", bn_v3(-40, -0.2f, -40), bn_v3(40, 0, 40));
    bn_boxes_add(&boxes, "Table", bn_v3(-1, 0, -1), bn_v3(0, 0.7f, 0));
    if (kind != NO_ROOF) {
        bn_boxes_add(&boxes, "Walls", bn_v3(-2.2f, 0, -2.2f), bn_v3(-2, 2.5f, 2.2f));
        bn_boxes_add(&boxes, NULL, bn_v3(2, 0, -2.2f), bn_v3(2.2f, 2.5f, 2.2f));
        bn_boxes_add(&boxes, NULL, bn_v3(-2, 0, -2.2f), bn_v3(2, 2.5f, -2));
        bn_vec3 wall[2] = {{-2, 0, 2}, {2, 2.5f, 2.2f}},
                roof[2] = {{-2.2f, 2.5f, -2.2f}, {2.2f, 2.7f, 2.2f}};
        bn_vec3 *solid = kind == SKYLIGHT ? wall : roof, *holed = kind == SKYLIGHT ? roof : wall;
        bn_boxes_add(&boxes, NULL, solid[0], solid[1]);
        bn_boxes_add_with_hole(&boxes, NULL, holed[0], holed[1], bn_v3(0.2f, 0.7f, -0.5f),
                               bn_v3(kind == SLIT ? 0.35f : 1.3f, 2.2f, 0.5f));
    }
    bn_boxes_finish(&boxes, bn_v3(-1.7f, 1.5f, 1.7f), bn_v3(0.5f, 0.8f, -2), view);
}

static bn_bytes learn(const bn_test_view *view, uint32_t threads) {
    bn_prepared_scene *prepared = bn_test_prepare(view, NULL);
    bn_pool *pool = bn_pool_create(threads);
    bn_bytes learned = bn_trace_learn(prepared, pool, &view->spec, NULL);
    bn_pool_destroy(pool);
    bn_prepared_scene_release(prepared);
    return learned;
}

/* Of the scattered light, in green. */
typedef struct {
    double mean, error; /* Of the picture. */
    double variance;    /* Of a pixel. */
} estimate;

/* On a small picture, which as a draft learns nothing for itself. */
static estimate measure(bn_test_view *view, bool learns) {
    bn_prepared_scene *prepared = bn_test_prepare(view, NULL);
    bn_bytes learned = learns ? learn(view, 1) : (bn_bytes){0};
    if (learns) assert_true(bn_trace_adopt(prepared, &view->spec, learned.data, learned.size));
    free(learned.data);
    bn_job job = {WIDTH, HEIGHT, {0, 0, WIDTH, HEIGHT}, 0, SAMPLES, BN_BOTH_HALVES};
    double sums[PIXELS] = {0}, squares = 0;
    for (uint32_t run = 0; run < RUNS; run++) {
        view->sampling.seed = run;
        float *planes = bn_test_trace(prepared, view, &job, 1);
        for (size_t i = 0; i < PIXELS; i++) {
            const float *green = &planes[PIXELS + i];
            double light =
                green[BN_DIRECT * PIXELS] + green[BN_DIFFUSE * PIXELS] + green[BN_GLOSSY * PIXELS];
            sums[i] += light;
            squares += light * light;
        }
        free(planes);
    }
    bn_prepared_scene_release(prepared);
    estimate e = {0};
    for (size_t i = 0; i < PIXELS; i++)
        e.mean += sums[i] / (RUNS * PIXELS), squares -= sums[i] * sums[i] / RUNS;
    e.variance = squares / ((RUNS - 1) * PIXELS);
    e.error = sqrt(e.variance / (RUNS * PIXELS));
    return e;
}

/* Returns by what factor learning lowers the variance. */
static double compare(bn_test_view *view) {
    estimate plain = measure(view, false), learned = measure(view, true);
    print_message("means %g and %g, within %.1f%%; %.1f times less variance\n", plain.mean,
                  learned.mean, 100 * hypot(plain.error, learned.error) / plain.mean,
                  plain.variance / learned.variance);
    assert_true(plain.mean > 0);
    assert_near(learned.mean, plain.mean, 4 * hypot(plain.error, learned.error));
    return plain.variance / learned.variance;
}

static void test_rooms_keep_their_mean_with_far_less_noise(void **state) {
    for (opening kind = WINDOW; kind <= SLIT; kind++) {
        bn_test_view view;
        build_room(kind, &view);
        assert_true(compare(&view) > 4);
    }
}

static void test_a_patch_of_sun_is_found(void **state) {
    bn_test_view view;
    build_room(SLIT, &view);
    view.environment.kind = BN__ENVIRONMENT__KIND__SKY;
    view.environment.sun_elevation_deg = 35;
    view.environment.sun_azimuth_deg = 146; /* Square to the window, and so behind the camera. */
    assert_true(compare(&view) > 1.5);
}

static void test_the_open_air_loses_nothing(void **state) {
    bn_test_view view;
    build_room(NO_ROOF, &view);
    assert_true(compare(&view) > 0.9);
}

static void test_a_process_that_is_told_traces_what_one_that_learns_does(void **state) {
    bn_test_view view;
    build_room(WINDOW, &view);
    view.sampling.width = 160, view.sampling.height = 90;
    bn_bytes told = learn(&view, 3);
    bn_job job = {160, 90, {0, 0, WIDTH, HEIGHT}, 0, 1, BN_BOTH_HALVES};
    float *sums[2];
    for (int i = 0; i < 2; i++) {
        bn_prepared_scene *prepared = bn_test_prepare(&view, NULL);
        if (i) assert_true(bn_trace_adopt(prepared, &view.spec, told.data, told.size));
        sums[i] = bn_test_trace(prepared, &view, &job, 1);
        bn_prepared_scene_release(prepared);
    }
    assert_true(((const bn_learned *)told.data)->openings.count > 0);
    assert_memory_equal(sums[0], sums[1], bn_job_floats(&job) * sizeof(float));
    free(sums[0]), free(sums[1]), free(told.data);
}

static void test_damaged_knowledge_is_refused_or_harmless(void **state) {
    bn_test_view view;
    build_room(WINDOW, &view);
    view.sampling.width = 160, view.sampling.height = 90;
    bn_bytes sound = learn(&view, 1);
    bn_prepared_scene *prepared = bn_test_prepare(&view, NULL);
    assert_false(bn_trace_adopt(prepared, &view.spec, sound.data, sound.size - 1));
    bn_job job = {160, 90, {0, 0, 8, 8}, 0, 1, BN_BOTH_HALVES};
    bn_rng rng = bn_rng_seed(3);
    int refused = 0;
    for (int trial = 0; trial < 300; trial++) {
        g_autofree uint8_t *damaged = g_memdup2(sound.data, sound.size);
        uint32_t range = trial & 1 ? (uint32_t)sound.size : sizeof(bn_cells) + 200;
        for (int i = 0; i < 3; i++) damaged[bn_rng_below(&rng, range)] = (uint8_t)bn_rng_next(&rng);
        view.position.x += 1e-6; /* Another view, as far as what is learned goes. */
        if (!bn_trace_adopt(prepared, &view.spec, damaged, sound.size)) {
            refused++;
            continue;
        }
        g_autofree float *sums = bn_test_trace(prepared, &view, &job, 1);
        for (size_t i = 0; i < bn_job_floats(&job); i++) assert_true(isfinite(sums[i]));
    }
    assert_in_range(refused, 20, 280);
    bn_prepared_scene_release(prepared);
    free(sound.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rooms_keep_their_mean_with_far_less_noise),
        cmocka_unit_test(test_a_patch_of_sun_is_found),
        cmocka_unit_test(test_the_open_air_loses_nothing),
        cmocka_unit_test(test_a_process_that_is_told_traces_what_one_that_learns_does),
        cmocka_unit_test(test_damaged_knowledge_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, bn_boxes_begin, bn_boxes_end);
}
