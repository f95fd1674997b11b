#include <float.h>
#include <sys/mman.h>
#include <unistd.h>

#include "shared/base/memory.h"
#include "shared/film/noise.h"
#include "tests/unit/check.h"
#include "tests/unit/film/fixture.h"

enum { WIDTH = 40, HEIGHT = 6, TILE_PIXELS = 19 * 3, FLOATS = BN_PLANE_COUNT * TILE_PIXELS };

static const bn_job JOB = {WIDTH, HEIGHT, {5, 2, 19, 3}, .samples = 4, .halves = BN_BOTH_HALVES};

static float total(const float *plane) {
    float sum = 0;
    for (size_t pixel = 0; pixel < WIDTH * HEIGHT; pixel++) sum += plane[pixel];
    return sum;
}

static void test_sums_land_in_their_tile_and_halves_count_apart(void **state) {
    bn_film *film = bn_film_create(WIDTH, HEIGHT);
    float sums[FLOATS];
    for (size_t i = 0; i < FLOATS; i++) sums[i] = (float)i;
    bn_job indirect = JOB;
    indirect.halves = BN_INDIRECT_HALF;
    bn_film_add(film, &JOB, sums);
    bn_film_add(film, &indirect, sums);
    for (size_t i = 0; i < TILE_PIXELS; i++) {
        size_t pixel = (2 + i / 19) * WIDTH + 5 + i % 19;
        assert_near(film->sums[BN_DIRECT][pixel], BN_DIRECT * TILE_PIXELS + i, 0);
        assert_near(film->sums[BN_DIFFUSE][pixel], BN_DIFFUSE * TILE_PIXELS + 2 * i, 0);
    }
    assert_near(total(film->sums[0]), TILE_PIXELS * (TILE_PIXELS - 1) / 2.0, 0);
    assert_near(total(film->counts[BN_HALF_DIRECT]), 4 * TILE_PIXELS, 0);
    assert_near(total(film->counts[BN_HALF_INDIRECT]), 8 * TILE_PIXELS, 0);
    bn_film_destroy(film);
}

static void test_a_sparse_job_counts_only_the_pixels_that_it_covers(void **state) {
    bn_film *film = bn_film_create(WIDTH, HEIGHT);
    const float sums[FLOATS] = {0};
    bn_job job = JOB;
    job.sparsity = 4;
    for (job.first_sample = 0; job.first_sample < 4; job.first_sample++)
        bn_film_add(film, &job, sums);
    for (size_t x = 5; x < 24; x++) {
        assert_near(film->counts[BN_HALF_DIRECT][3 * WIDTH + x], 16, 0);
        assert_near(film->counts[BN_HALF_INDIRECT][3 * WIDTH + x], 4, 0);
    }
    bn_film_destroy(film);
}

static size_t count_absent_pages(const bn_film *film) {
    size_t page = (size_t)getpagesize(), absent = 0;
    char *first = (char *)film->sums[0];
    char *end = (char *)(film->counts[BN_HALF_COUNT - 1] + (size_t)film->width * film->height);
    for (char *at = first - (uintptr_t)first % page; at < end; at += page) {
        unsigned char present = 0;
        assert_int_equal(mincore(at, page, &present), 0);
        absent += !(present & 1);
    }
    return absent;
}

static void test_paging_in_reaches_the_whole_film_and_keeps_its_sums(void **state) {
    if (madvise(NULL, 0, MADV_POPULATE_WRITE) != 0) skip(); /* The kernel is too old. */
    bn_film *film = bn_film_create(1281, 721);
    bn_pool *pool = bn_pool_create(2);
    film->sums[0][0] = 3;
    atomic_bool cancel = true;
    bn_film_page_in(film, pool, &cancel);
    assert_true(count_absent_pages(film) > 0);
    atomic_store(&cancel, false);
    bn_film_page_in(film, pool, &cancel);
    assert_int_equal(count_absent_pages(film), 0);
    assert_near(film->sums[0][0], 3, 0);
    bn_pool_destroy(pool);
    bn_film_destroy(film);
}

static void check_refused(float last_sum, size_t floats, const char *cause) {
    float sums[FLOATS] = {1};
    sums[FLOATS - 1] = last_sum;
    bn_error err;
    assert_false(bn_job_check_sums(&JOB, sums, floats, &err));
    assert_contains(err.text, cause);
}

static void test_bad_results_are_refused(void **state) {
    check_refused(NAN, FLOATS, "not finite");
    check_refused(INFINITY, FLOATS, "not finite");
    check_refused(-1, FLOATS, "negative");
    check_refused(0, FLOATS - 1, "wrong size");
}

static void test_huge_sums_stay_finite_and_normals_may_be_negative(void **state) {
    bn_film *film = bn_film_create(WIDTH, HEIGHT);
    float sums[FLOATS] = {[0] = FLT_MAX, [BN_NORMAL * TILE_PIXELS] = -1};
    assert_true(bn_job_check_sums(&JOB, sums, FLOATS, &(bn_error){0}));
    for (int i = 0; i < 2; i++) bn_film_add(film, &JOB, sums);
    assert_true(isfinite(total(film->sums[0])));
    assert_near(total(film->sums[BN_NORMAL]), -2, 0);
    bn_film_destroy(film);
}

static void test_noise_is_the_relative_standard_error(void **state) {
    bn_fixture *fixture = bn_fixture_create(16, 16);
    bn_tile tile = {0, 0, 16, 16};
    for (int count = 1; count <= 400; count++) {
        for (size_t pixel = 0; pixel < bn_fixture_pixels(fixture); pixel++)
            bn_fixture_add(
                fixture, pixel, BN_BOTH_HALVES,
                (bn_fixture_sample){.direct = bn_splat(500),
                                    .diffuse = bn_splat(500 * bn_fixture_noise(fixture))});
        if (count == 1) assert_true(isinf(bn_noise_of(fixture->film, tile)));
        if (count % 100 == 0)
            assert_near(bn_noise_of(fixture->film, tile) * sqrt(count), 0.5, 0.02);
    }
    bn_fixture_destroy(fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sums_land_in_their_tile_and_halves_count_apart),
        cmocka_unit_test(test_a_sparse_job_counts_only_the_pixels_that_it_covers),
        cmocka_unit_test(test_paging_in_reaches_the_whole_film_and_keeps_its_sums),
        cmocka_unit_test(test_bad_results_are_refused),
        cmocka_unit_test(test_huge_sums_stay_finite_and_normals_may_be_negative),
        cmocka_unit_test(test_noise_is_the_relative_standard_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
