/* A changed scene keeps what did not change, and is then traced as if it were new. */
#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/rng.h"
#include "shared/render/prepared_parts.h"
#include "tests/unit/check.h"
#include "tests/unit/render/boxes.h"

enum { BLOCKS = 9, WIDTH = 24, HEIGHT = 16 };

static char *const NAMES[BLOCKS] = {"A", "B", "C", "D", "E", "F", "G", "H", "I"};

/* Blocks that stand on a floor and touch each other. The first is so tall. */
static void build(float height, bn_test_view *view) {
    bn_boxes boxes = bn_boxes_start(0.3f);
    bn_boxes_add(&boxes, "Floor", bn_v3(-4, -0.1f, -4), bn_v3(4, 0, 4));
    for (int i = 0, row = 0; i < BLOCKS; row = ++i / 3) {
        bn_vec3 low = bn_v3((float)(i % 3) - 1.5f, 0, (float)row - 1.5f);
        bn_boxes_add(&boxes, NAMES[i], low,
                     bn_add(low, bn_v3(1, i ? 0.1f * (float)i : height, 0.7f)));
    }
    bn_boxes_finish(&boxes, bn_v3(0, 3, 4), bn_splat(0), view);
    view->sampling.width = WIDTH;
    view->sampling.height = HEIGHT;
}

typedef struct {
    Bn__ObjectEdit edits[BLOCKS], *pointers[BLOCKS];
    Bn__Vec3 columns[BLOCKS][4], *column_pointers[BLOCKS][4];
} object_edits;

static void edit(bn_test_view *view, object_edits *all, int block, bool hidden, bn_vec3 move) {
    for (int i = 0; i < 4; i++) {
        all->columns[block][i] = i < 3 ? bn_vec3_message(i == 0, i == 1, i == 2)
                                       : bn_vec3_message(move.x, move.y, move.z);
        all->column_pointers[block][i] = &all->columns[block][i];
    }
    Bn__ObjectEdit *object = &all->edits[block];
    if (!object->name) all->pointers[view->lighting.n_objects++] = object;
    *object = (Bn__ObjectEdit)BN__OBJECT_EDIT__INIT;
    object->name = NAMES[block];
    BN_SET(object, hidden, hidden);
    object->n_columns = 4;
    object->columns = all->column_pointers[block];
    view->lighting.objects = all->pointers;
}

static void assert_traced_as_new(bn_prepared_scene *prepared, const bn_test_view *view) {
    bn_job job = {WIDTH, HEIGHT, {0, 0, WIDTH, HEIGHT}, 0, 2, BN_BOTH_HALVES};
    bn_prepared_scene *fresh = bn_test_prepare(view, NULL);
    g_autofree float *got = bn_test_trace(prepared, view, &job, 1);
    g_autofree float *want = bn_test_trace(fresh, view, &job, 1);
    assert_memory_equal(got, want, bn_job_floats(&job) * sizeof *got);
    bn_prepared_scene_release(fresh);
}

static void assert_built_only(const bn_prepared_scene *after, const bn_prepared_scene *before,
                              uint64_t triangles) {
    const bn_bvh *bvh = after->world.geometry->bvh;
    assert_ptr_equal(bvh->trees[0], before->world.geometry->bvh->trees[0]);
    assert_int_equal(bvh->tree_count > 1 ? bvh->trees[1]->size : 0, triangles);
    assert_ptr_equal(after->world.lights.environment.dome, before->world.lights.environment.dome);
    assert_ptr_equal(after->world.lights.tree.nodes, before->world.lights.tree.nodes);
}

static void add_lamp(bn_test_view *view) {
    static Bn__Lamp lamp = BN__LAMP__INIT, *lamps = &lamp;
    static Bn__Rgb white;
    white = bn_rgb_message(bn_splat(1));
    lamp.name = "Bulb";
    lamp.position = &view->position;
    lamp.direction = &view->up;
    lamp.color = &white;
    lamp.intensity = 1e4f;
    view->lighting.lamps = &lamps;
    view->lighting.n_lamps = 1;
}

static void test_moving_or_hiding_an_object_builds_only_that(void **state) {
    bn_test_view view;
    build(1, &view);
    add_lamp(&view);
    bn_prepared_scene *before = bn_test_prepare(&view, NULL);
    assert_non_null(before->world.lights.tree.nodes);
    object_edits edits = {0};
    for (int hidden = 0; hidden < 2; hidden++) {
        edit(&view, &edits, 4, hidden, bn_v3(0, 1, 0));
        bn_prepared_scene *after = bn_test_prepare(&view, before);
        assert_ptr_equal(after->world.geometry->scene, before->world.geometry->scene);
        assert_built_only(after, before, hidden ? 0 : 12);
        assert_traced_as_new(after, &view);
        bn_prepared_scene_release(after);
    }
    bn_prepared_scene_release(before);
}

static void test_a_new_export_builds_only_the_mesh_that_changed(void **state) {
    bn_test_view first, second;
    build(1, &first);
    build(1.5f, &second); /* The bounds grow, and with them the first camera moves. */
    bn_prepared_scene *before = bn_test_prepare(&first, NULL),
                      *after = bn_test_prepare(&second, before);
    assert_built_only(after, before, 12);
    bn_prepared_scene_release(before);
    assert_traced_as_new(after, &second);
    bn_prepared_scene_release(after);
}

static void test_no_history_of_edits_shows_in_the_picture(void **state) {
    bn_test_view view;
    build(1, &view);
    object_edits edits = {0};
    bn_prepared_scene *prepared = bn_test_prepare(&view, NULL);
    bn_rng rng = bn_rng_seed(1);
    for (int step = 0; step < 40; step++) {
        uint32_t kind = bn_rng_below(&rng, 4);
        bn_vec3 move = bn_v3(0.5f * (float)bn_rng_below(&rng, 3), 0, 0.25f * (float)kind);
        edit(&view, &edits, (int)bn_rng_below(&rng, BLOCKS), kind == 0,
             kind == 1 ? bn_splat(0) : move);
        bn_prepared_scene *next = bn_test_prepare(&view, prepared);
        bn_prepared_scene_release(prepared);
        assert_traced_as_new(prepared = next, &view);
    }
    bn_prepared_scene_release(prepared);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_moving_or_hiding_an_object_builds_only_that),
        cmocka_unit_test(test_a_new_export_builds_only_the_mesh_that_changed),
        cmocka_unit_test(test_no_history_of_edits_shows_in_the_picture),
    };
    return cmocka_run_group_tests(tests, bn_boxes_begin, bn_boxes_end);
}
