#include "services/direct/stream/motion.h"

#include "services/direct/accumulate/footprint.h"
#include "shared/base/memory.h"
#include "tests/unit/check.h"

static bn_pass_plan draft_of(uint32_t width, uint32_t height) {
    Bn__Sampling sampling = BN__SAMPLING__INIT;
    sampling.width = width;
    sampling.height = height;
    bn_pass_plan plan = {0};
    bn_motion_plan(&(bn_motion){0}, &sampling, true, &plan);
    return plan;
}

static void test_a_draft_has_the_shape_of_its_picture(void **state) {
    static const uint32_t SIZES[][2] = {{1280, 720}, {1920, 1200}, {1024, 768}, {720, 1280}};
    for (size_t i = 0; i < BN_COUNT(SIZES); i++) {
        bn_pass_plan plan = draft_of(SIZES[i][0], SIZES[i][1]);
        assert_int_equal(plan.width * SIZES[i][1], plan.height * SIZES[i][0]);
        assert_near(plan.width * plan.height, BN_USUAL_DRAFT_PIXELS / 2.0, 5000);
    }
}

static void test_a_small_picture_is_its_own_draft(void **state) {
    for (uint32_t height = 1; height < 150; height += 7) {
        bn_pass_plan plan = draft_of(101, height);
        assert_int_equal(plan.width, 101);
        assert_int_equal(plan.height, height);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_draft_has_the_shape_of_its_picture),
        cmocka_unit_test(test_a_small_picture_is_its_own_draft),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
