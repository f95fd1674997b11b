/* each_isa.h: one test for each instruction set, so that a set which is skipped is named. */
#pragma once

#include "shared/simd/simd.h"
#include "tests/unit/check.h"

#define BN_TEST_ON(test, isa)                                                                      \
    { #test " on " #isa, test, bn_test_choose_##isa, bn_test_lift_limit }
/* Entries for a table of tests. The test starts by calling bn_test_isa. */
#define BN_TEST_EACH_ISA(test)                                                                     \
    BN_TEST_ON(test, BASELINE), BN_TEST_ON(test, AVX2), BN_TEST_ON(test, AVX512)

static bn_isa bn_test_chosen_isa;

/* The set to compare with the scalar one. Skips the test if this processor lacks it. */
static inline bn_isa bn_test_isa(void) {
    if (!bn_isa_supported(bn_test_chosen_isa)) {
        print_message("This processor lacks that instruction set.\n");
        skip();
    }
    return bn_test_chosen_isa;
}

static inline int bn_test_choose(bn_isa isa) {
    bn_test_chosen_isa = isa;
    return 0;
}
static inline int bn_test_choose_BASELINE(void **state) { return bn_test_choose(BN_ISA_BASELINE); }
static inline int bn_test_choose_AVX2(void **state) { return bn_test_choose(BN_ISA_AVX2); }
static inline int bn_test_choose_AVX512(void **state) { return bn_test_choose(BN_ISA_AVX512); }

static inline int bn_test_lift_limit(void **state) {
    bn_isa_limit(BN_ISA_COUNT - 1);
    return 0;
}
