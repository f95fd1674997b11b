#include "services/indirect/scene_load.h"

#include "tests/unit/check.h"
#include "tests/unit/indirect/direct.h"
#include "tests/unit/render/boxes.h"

enum { MESHES = 3, MEMORY_BYTES = 1 << 30 };

/* As when a designer drags a lamp in Blender while the worker starts. */
static void test_loads_that_are_each_superseded_add_up_to_one(void **state) {
    const direct *self = *state;
    bn_boxes boxes = bn_boxes_start(0);
    for (int i = 0; i < MESHES; i++)
        bn_boxes_add(&boxes, (char[]){(char)('a' + i), 0}, bn_splat(0), bn_v3(1, 1, 1 + (float)i));
    bn_test_view view;
    bn_boxes_finish(&boxes, bn_v3(0, 0, 9), bn_splat(0), &view);
    bn_blob_cache *cache = connect_cache(self, MEMORY_BYTES);
    for (int attempt = 0; attempt <= MESHES; attempt++) {
        bn_load_order load = {
            &view.spec, {cache, self->session}, 1, MEMORY_BYTES, .superseded = true};
        bn_load_scene(&load);
        assert_int_equal(load.fetch.cut_off, attempt < MESHES);
        assert_int_equal(load.prepared != NULL, attempt == MESHES);
        bn_prepared_scene_release(load.prepared);
        g_ptr_array_unref(load.blobs);
    }
    bn_blob_cache_destroy(cache);
}

int main(void) {
    const struct CMUnitTest loads[] = {
        cmocka_unit_test(test_loads_that_are_each_superseded_add_up_to_one),
    };
    return cmocka_run_group_tests(loads, start_direct, stop_direct);
}
