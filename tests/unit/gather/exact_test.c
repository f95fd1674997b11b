/* The exact gather against a slow transcription of the method. */
#include "shared/base/memory.h"
#include "tests/unit/check.h"
#include "tests/unit/film/fixture.h"

typedef struct {
    double light[3], count;
} sample_set;

static void give(const bn_film *film, size_t pixel, sample_set *set) {
    for (size_t c = 0; c < 3; c++)
        set->light[c] += film->sums[BN_DIFFUSE + c][pixel] + film->sums[BN_GLOSSY + c][pixel];
    set->count += film->counts[BN_HALF_INDIRECT][pixel];
}

static bool alike(const bn_guides *guides, size_t a, size_t b, const Bn__Gather *gather) {
    if (guides->depth[a] == 0 || guides->depth[b] == 0) return false;
    bn_vec3 apart = bn_sub(bn_planes_get(guides->position, a), bn_planes_get(guides->position, b));
    bn_vec3 n = bn_planes_get(guides->normal, a), m = bn_planes_get(guides->normal, b);
    double angle_deg = atan2f(bn_length(bn_cross(n, m)), bn_dot(n, m)) * 180 / M_PI;
    return bn_length(apart) < gather->distance && angle_deg < gather->angle_deg;
}

/* Scans the whole picture, top row first and left to right, once for each squared distance. */
static sample_set gather_slowly(const bn_fixture *fixture, int x, int y, const Bn__Gather *gather) {
    int width = (int)fixture->film->width, height = (int)fixture->film->height;
    sample_set set = {0};
    give(fixture->film, y * width + x, &set);
    for (int squared = 1; sqrt(squared) <= gather->radius_px; squared++)
        for (int j = 0; j < height; j++)
            for (int i = 0; i < width; i++) {
                if ((i - x) * (i - x) + (j - y) * (j - y) != squared) continue;
                if (set.count > gather->samples) return set;
                if (alike(fixture->guides, y * width + x, j * width + i, gather))
                    give(fixture->film, j * width + i, &set);
            }
    return set;
}

static Bn__Gather exact(float radius_px, uint32_t samples, float distance, float angle_deg) {
    Bn__Gather gather = bn_fixture_settings(BN__GATHER__MODE__EXACT);
    BN_SET(&gather, radius_px, radius_px);
    BN_SET(&gather, samples, samples);
    BN_SET(&gather, distance, distance);
    BN_SET(&gather, angle_deg, angle_deg);
    return gather;
}

static void check_against_transcription(bn_fixture *fixture, Bn__Gather gather) {
    bn_picture sizes = bn_fixture_copy(bn_fixture_pass(fixture, gather, BN__PASS__SAMPLES));
    const bn_picture *light = bn_fixture_pass(fixture, gather, BN__PASS__INDIRECT);
    for (size_t pixel = 0; pixel < bn_fixture_pixels(fixture); pixel++) {
        sample_set set = gather_slowly(fixture, (int)(pixel % light->width),
                                       (int)(pixel / light->width), &gather);
        assert_near(sizes.rgb[0][pixel], set.count, 0);
        for (size_t c = 0; c < 3; c++)
            assert_near(light->rgb[c][pixel], set.count > 0 ? set.light[c] / set.count : 0, 1e-5);
    }
    bn_picture_free(&sizes);
}

static void test_random_films_of_awkward_sizes(void **state) {
    const uint32_t sizes[][2] = {{1, 1}, {1, 9}, {3, 7}, {6, 1}, {11, 8}, {16, 5}, {37, 13}};
    const Bn__Gather settings[] = {
        exact(0, 100, 9, 180),   exact(1, 100, 9, 180),    exact(1.5f, 6, 9, 180),
        exact(5, 0, 9, 180),     exact(5, 31, 0.2f, 180),  exact(5, 1000, 9, 12),
        exact(3, 20, 0.15f, 20), exact(2.3f, 100, 0, 180), exact(2, 100, 9, 0),
    };
    for (size_t i = 0; i < BN_COUNT(sizes); i++) {
        bn_fixture *fixture = bn_fixture_create(sizes[i][0], sizes[i][1]);
        bn_fixture_fill_at_random(fixture);
        for (size_t j = 0; j < BN_COUNT(settings); j++)
            check_against_transcription(fixture, settings[j]);
        bn_fixture_destroy(fixture);
    }
}

static void test_the_largest_radius_stays_inside_the_picture(void **state) {
    bn_fixture *fixture = bn_fixture_create(70, 2);
    bn_fixture_fill_at_random(fixture);
    check_against_transcription(fixture, exact(64, 100000, 1000, 180));
    bn_fixture_destroy(fixture);
}

static void test_a_set_stops_only_once_it_holds_more_than_enough(void **state) {
    bn_fixture *fixture = bn_fixture_create(3, 3);
    for (size_t pixel = 0; pixel < 9; pixel++)
        bn_fixture_add(fixture, pixel, BN_BOTH_HALVES,
                       (bn_fixture_sample){.diffuse = bn_splat((float)(1 << pixel))});
    /* The centre holds 1, takes the pixel above and holds 2, then takes the one on its left. */
    const bn_picture *light = bn_fixture_pass(fixture, exact(2, 2, 9, 90), BN__PASS__INDIRECT);
    assert_near(light->rgb[0][4], (16 + 2 + 8) / 3.0, 1e-5);
    bn_fixture_destroy(fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_films_of_awkward_sizes),
        cmocka_unit_test(test_the_largest_radius_stays_inside_the_picture),
        cmocka_unit_test(test_a_set_stops_only_once_it_holds_more_than_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
