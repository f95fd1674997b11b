/* Who sleeps for whom in the direct process, what fits its default budget, and which scenes a
 * worker holds. */
#include "services/direct/accumulate/footprint.h"
#include "services/direct/schedule/placement.h"
#include "shared/base/rng.h"
#include "tests/unit/check.h"

enum { HOLDERS = 12, SCENES = 4, BUDGET = 1000 };

static bn_scene_memory scene_of(uint32_t index) {
    return (bn_scene_memory){index + 1, 50 * (index + 1)};
}

/* Counted apart from the code under test. */
static uint64_t weigh(const bn_memory_holder *holders, const bool *left_out) {
    uint64_t bytes = 0;
    bool held[SCENES] = {0};
    for (size_t i = 0; i < HOLDERS; i++) {
        if (left_out[i]) continue;
        bytes += holders[i].own_bytes;
        for (size_t k = 0; k < BN_SCENES_A_HOLDER; k++)
            if (holders[i].scenes[k].id) held[holders[i].scenes[k].id - 1] = true;
    }
    for (uint32_t i = 0; i < SCENES; i++) bytes += held[i] ? scene_of(i).bytes : 0;
    return bytes;
}

static void check_plan(const bn_memory_holder *holders, size_t claimant,
                       bn_memory_verdict verdict) {
    bool sleepers[HOLDERS], movable[HOLDERS], others[HOLDERS];
    const bn_memory_holder *newest = NULL;
    for (size_t i = 0; i < HOLDERS; i++) {
        const bn_memory_holder *each = &holders[i];
        others[i] = i != claimant;
        sleepers[i] = each->must_sleep;
        movable[i] = others[i] && each->own_bytes && !each->pinned &&
                     (holders[claimant].pinned || !each->working);
        assert_true(!sleepers[i] || (movable[i] && verdict == BN_MEMORY_FITS));
        if (sleepers[i] && (!newest || each->used_s > newest->used_s)) newest = each;
    }
    assert_int_equal(verdict == BN_MEMORY_TOO_LARGE, weigh(holders, others) > BUDGET);
    assert_int_equal(verdict == BN_MEMORY_FITS, weigh(holders, movable) <= BUDGET);
    if (verdict == BN_MEMORY_FITS) assert_true(weigh(holders, sleepers) <= BUDGET);
    if (!newest) return;
    for (size_t i = 0; i < HOLDERS; i++) /* The longest unused went first... */
        assert_true(!movable[i] || sleepers[i] || holders[i].used_s > newest->used_s);
    sleepers[newest - holders] = false; /* ...and the last of them had to. */
    assert_true(weigh(holders, sleepers) > BUDGET);
}

static void test_the_budget_holds_and_the_right_ones_sleep_in_random_histories(void **state) {
    uint32_t verdicts[3] = {0}, slept = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        bn_rng rng = bn_rng_seed(seed);
        bn_memory_holder holders[HOLDERS] = {0};
        for (int step = 1; step <= 200; step++) {
            double now_s = 10.0 * step;
            size_t index = bn_rng_below(&rng, HOLDERS);
            bn_memory_holder *holder = &holders[index];
            holder->pinned = bn_rng_below(&rng, 3) == 0;
            holder->working = bn_rng_below(&rng, 3) == 0;
            holder->used_s = now_s;
            if (bn_rng_below(&rng, 2)) continue;
            holder->own_bytes = 1 + bn_rng_below(&rng, bn_rng_below(&rng, 20) ? 300 : 1500);
            holder->scenes[1] = holder->scenes[0];
            holder->scenes[0] = scene_of(bn_rng_below(&rng, SCENES));
            bn_memory_verdict verdict = bn_memory_plan(holders, HOLDERS, index, BUDGET, now_s);
            check_plan(holders, index, verdict);
            verdicts[verdict]++;
            for (size_t i = 0; i < HOLDERS; i++) {
                slept += holders[i].must_sleep;
                if (holders[i].must_sleep || (i == index && verdict != BN_MEMORY_FITS))
                    holders[i] = (bn_memory_holder){0};
            }
            assert_true(bn_memory_used(holders, HOLDERS) <= BUDGET);
        }
    }
    assert_true(verdicts[0] > 100 && verdicts[1] > 100 && verdicts[2] > 100 && slept > 100);
}

static void test_one_that_was_just_asked_about_gives_way_only_to_a_viewer(void **state) {
    bn_memory_holder holders[] = {{.own_bytes = 600, .used_s = 99.5}, {.own_bytes = 600}};
    assert_int_equal(bn_memory_plan(holders, 2, 1, BUDGET, 100), BN_MEMORY_MUST_WAIT);
    holders[1].pinned = true;
    assert_int_equal(bn_memory_plan(holders, 2, 1, BUDGET, 100), BN_MEMORY_FITS);
}

static void test_a_still_makes_no_more_watched_pictures_shrink_than_it_needs(void **state) {
    bn_memory_holder holders[] = {{.own_bytes = 300, .least_bytes = 50, .pinned = true},
                                  {.own_bytes = 600, .least_bytes = 50, .pinned = true},
                                  {.own_bytes = 500, .pinned = true}};
    assert_int_equal(bn_memory_plan(holders, 3, 2, BUDGET, 0), BN_MEMORY_MUST_WAIT);
    holders[2].displaces = true;
    assert_int_equal(bn_memory_plan(holders, 3, 2, BUDGET, 0), BN_MEMORY_FITS);
    assert_true(holders[1].must_shrink && !holders[0].must_shrink);
}

static void test_4k_live_and_an_8k_still_each_fit_2_gib_beside_a_large_scene(void **state) {
    const uint64_t room = (2ull << 30) - 64000000 - 170000000;
    bn_picture_shape uhd = {3840, 2160, 1}, eight_k = {7680, 4320, 1};
    assert_true(bn_stream_footprint(uhd) + bn_frame_scratch_footprint(uhd) <= room);
    assert_true(bn_still_footprint(eight_k, BN_FEWEST_BAND_ROWS) + bn_drafts_only_footprint(uhd) <=
                room);
}

static void test_workers_hold_what_fits_and_each_busy_scene_has_some(void **state) {
    enum { COUNT = 6, MEMORY = 250 };
    for (uint64_t seed = 0; seed < 300; seed++) {
        bn_rng rng = bn_rng_seed(seed);
        bn_placed_scene scenes[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            scenes[i] =
                (bn_placed_scene){scene_of(bn_rng_below(&rng, SCENES)), bn_rng_below(&rng, 2)};
        bool placed[COUNT] = {0};
        for (size_t turn = seed; turn < seed + COUNT; turn++) {
            size_t chosen[COUNT], count = bn_place_scenes(scenes, COUNT, MEMORY, turn, chosen);
            bn_memory_holder holders[COUNT] = {0};
            for (size_t i = 0; i < count; i++) {
                holders[i].scenes[0] = scenes[chosen[i]].memory;
                placed[chosen[i]] = true;
                assert_true(i == 0 || scenes[chosen[i - 1]].busy >= scenes[chosen[i]].busy);
            }
            assert_true(bn_memory_used(holders, COUNT) <= MEMORY);
            assert_int_equal(bn_place_scenes(scenes, COUNT, UINT64_MAX, turn, chosen), COUNT);
        }
        for (size_t i = 0; i < COUNT; i++) assert_true(placed[i] || !scenes[i].busy);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_budget_holds_and_the_right_ones_sleep_in_random_histories),
        cmocka_unit_test(test_one_that_was_just_asked_about_gives_way_only_to_a_viewer),
        cmocka_unit_test(test_a_still_makes_no_more_watched_pictures_shrink_than_it_needs),
        cmocka_unit_test(test_4k_live_and_an_8k_still_each_fit_2_gib_beside_a_large_scene),
        cmocka_unit_test(test_workers_hold_what_fits_and_each_busy_scene_has_some),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
