/* What holds for every gather: the passes, the defaults, and the same bits on any machine. */
#include "shared/base/memory.h"
#include "shared/display/display.h"
#include "tests/unit/film/fixture.h"
#include "tests/unit/simd/each_isa.h"

static bn_fixture *random_fixture(uint32_t width, uint32_t height) {
    bn_fixture *fixture = bn_fixture_create(width, height);
    bn_fixture_fill_at_random(fixture);
    return fixture;
}

static void assert_same_bits(const bn_picture *a, const bn_picture *b) {
    for (size_t c = 0; c < 3; c++)
        assert_memory_equal(a->rgb[c], b->rgb[c], sizeof(float) * a->width * a->height);
}

static void check_passes_add_up(Bn__Gather__Mode mode) {
    bn_fixture *fixture = random_fixture(37, 21);
    Bn__Gather gather = bn_fixture_settings(mode);
    bn_picture direct = bn_fixture_copy(bn_fixture_pass(fixture, gather, BN__PASS__DIRECT));
    bn_picture indirect = bn_fixture_copy(bn_fixture_pass(fixture, gather, BN__PASS__INDIRECT));
    bn_picture lux = bn_fixture_copy(bn_fixture_pass(fixture, gather, BN__PASS__ILLUMINANCE));
    const bn_picture *beauty = bn_fixture_pass(fixture, gather, BN__PASS__BEAUTY);
    for (size_t i = 0; i < bn_fixture_pixels(fixture); i++) {
        for (size_t c = 0; c < 3; c++)
            assert_near(direct.rgb[c][i] + indirect.rgb[c][i], beauty->rgb[c][i], 1e-4);
        assert_near(lux.rgb[0][i], M_PI * bn_luminance(bn_planes_get(beauty->rgb, i)), 1e-4);
    }
    bn_picture_free(&direct);
    bn_picture_free(&indirect);
    bn_picture_free(&lux);
    bn_fixture_destroy(fixture);
}

static void test_direct_and_indirect_add_up_to_beauty(void **state) {
    check_passes_add_up(BN__GATHER__MODE__OFF);
    check_passes_add_up(BN__GATHER__MODE__EXACT);
    check_passes_add_up(BN__GATHER__MODE__SMOOTH);
}

static void test_off_gives_the_plain_means(void **state) {
    bn_fixture *fixture = random_fixture(37, 21);
    const bn_film *film = fixture->film;
    const bn_picture *beauty =
        bn_fixture_pass(fixture, bn_fixture_settings(BN__GATHER__MODE__OFF), BN__PASS__BEAUTY);
    for (size_t i = 0; i < bn_fixture_pixels(fixture); i++)
        assert_near(beauty->rgb[2][i],
                    bn_film_mean(film, BN_EMISSION, i).z + bn_film_mean(film, BN_DIRECT, i).z +
                        bn_film_mean(film, BN_DIFFUSE, i).z + bn_film_mean(film, BN_GLOSSY, i).z,
                    1e-5);
    bn_fixture_destroy(fixture);
}

static void test_guides_are_in_world_space(void **state) {
    bn_fixture *fixture = bn_fixture_create(2, 1);
    fixture->input.origin.z = 1000;
    bn_fixture_show_nothing(fixture, 1);
    Bn__Gather gather = BN__GATHER__INIT;
    const bn_picture *position = bn_fixture_pass(fixture, gather, BN__PASS__POSITION);
    assert_near(position->rgb[2][0], 1000 - BN_FIXTURE_WALL, 1e-3);
    assert_near(position->rgb[2][1], 0, 0);
    assert_near(bn_fixture_pass(fixture, gather, BN__PASS__NORMAL)->rgb[2][0], 1, 0);
    bn_fixture_destroy(fixture);
}

static void test_defaults_follow_the_scale_of_what_is_seen(void **state) {
    for (Bn__Gather__Mode mode = BN__GATHER__MODE__SMOOTH; mode <= BN__GATHER__MODE__EXACT;
         mode++) {
        bn_fixture *fixture = random_fixture(37, 21);
        Bn__Gather gather = bn_fixture_settings(mode);
        bn_picture metres = bn_fixture_copy(bn_fixture_pass(fixture, gather, BN__PASS__BEAUTY));
        for (size_t i = 0; i < bn_fixture_pixels(fixture); i++) {
            fixture->guides->depth[i] *= 1000;
            fixture->guides->beyond_depth[i] *= 1000;
            for (size_t axis = 0; axis < 3; axis++) fixture->guides->position[axis][i] *= 1000;
        }
        fixture->input.scene_size = 1e9f; /* As a vast ground plane makes it. */
        const bn_picture *millimetres = bn_fixture_pass(fixture, gather, BN__PASS__BEAUTY);
        for (size_t i = 0; i < bn_fixture_pixels(fixture); i++)
            assert_near(millimetres->rgb[1][i], metres.rgb[1][i], 1e-3);
        bn_picture_free(&metres);
        bn_fixture_destroy(fixture);
    }
}

/* With a sharper outline at one pixel in seven. */
static bn_fixture *fixture_with_edges(uint32_t width, uint32_t height) {
    bn_fixture *fixture = random_fixture(width, height);
    for (size_t pixel = 0; pixel < bn_fixture_pixels(fixture); pixel += 7)
        bn_fixture_add_edge(fixture, pixel,
                            (bn_fixture_sample){.albedo = bn_splat(0.3f), .emission = bn_splat(2)});
    return fixture;
}

static void check_same_bits(bn_isa isa, Bn__Gather__Mode mode, Bn__Pass pass, uint32_t width,
                            uint32_t height) {
    bn_fixture *fixture = fixture_with_edges(width, height);
    Bn__Gather gather = bn_fixture_settings(mode);
    bn_isa_limit(BN_ISA_SCALAR);
    bn_picture scalar = bn_fixture_copy(bn_fixture_pass(fixture, gather, pass));
    bn_isa_limit(isa);
    assert_same_bits(bn_fixture_pass(fixture, gather, pass), &scalar);
    bn_picture_free(&scalar);
    bn_fixture_destroy(fixture);
}

static void test_vectors_give_the_scalar_result(void **state) {
    bn_isa isa = bn_test_isa();
    for (uint32_t width = 16; width <= 33; width++)
        check_same_bits(isa, BN__GATHER__MODE__EXACT, BN__PASS__BEAUTY, width, 6);
    const uint32_t widths[] = {1, 5, 16, 33, 131};
    for (size_t i = 0; i < BN_COUNT(widths); i++)
        check_same_bits(isa, BN__GATHER__MODE__SMOOTH, BN__PASS__BEAUTY, widths[i], 7);
    check_same_bits(isa, BN__GATHER__MODE__SMOOTH, BN__PASS__SAMPLES, 37, 21);
}

static void test_threads_and_an_earlier_picture_change_nothing(void **state) {
    bn_fixture *used = fixture_with_edges(301, 150), *fresh = fixture_with_edges(270, 141);
    Bn__Gather gather = BN__GATHER__INIT;
    bn_fixture_pass(used, gather, BN__PASS__BEAUTY);
    const bn_picture *want = bn_fixture_pass(fresh, gather, BN__PASS__BEAUTY);
    const uint32_t threads[] = {1, 12};
    for (size_t i = 0; i < BN_COUNT(threads); i++) {
        bn_pool *pool = bn_pool_create(threads[i]);
        assert_true(bn_gather(used->scratch, pool, &fresh->input, &gather, BN__PASS__BEAUTY, NULL,
                              &used->picture, &(bn_error){0}));
        assert_same_bits(&used->picture, want);
        bn_pool_destroy(pool);
    }
    bn_fixture_destroy(used);
    bn_fixture_destroy(fresh);
}

static void test_a_band_with_the_rows_around_it_gives_the_whole_pictures_values(void **state) {
    enum {
        WIDTH = 19,
        TOP = 3 * BN_GATHER_ALIGN_PX,
        FIRST = TOP + BN_GATHER_REACH_PX,
        ROWS = 32,
        END = FIRST + ROWS + BN_GATHER_REACH_PX
    };
    for (Bn__Gather__Mode mode = BN__GATHER__MODE__SMOOTH; mode <= BN__GATHER__MODE__EXACT;
         mode++) {
        bn_fixture *fixture = fixture_with_edges(WIDTH, END + 41);
        Bn__Gather gather = bn_fixture_settings(mode);
        gather = bn_gather_resolve(&gather, &fixture->input);
        bn_picture whole = bn_fixture_copy(bn_fixture_pass(fixture, gather, BN__PASS__BEAUTY));
        bn_film film = bn_film_rows(fixture->film, TOP, END);
        bn_guides guides = bn_guides_rows(fixture->guides, TOP, END);
        fixture->input.film = &film;
        fixture->input.guides = &guides;
        const bn_picture *band = bn_fixture_pass(fixture, gather, BN__PASS__BEAUTY);
        assert_memory_equal(band->rgb[1] + (FIRST - TOP) * WIDTH, whole.rgb[1] + FIRST * WIDTH,
                            sizeof(float) * ROWS * WIDTH);
        bn_picture_free(&whole);
        bn_fixture_destroy(fixture);
    }
}

static void test_vector_tone_maps_give_the_scalar_result(void **state) {
    enum { WIDTH = 203 };
    bn_isa isa = bn_test_isa();
    bn_fixture *fixture = random_fixture(WIDTH, 1);
    float *const *noise = fixture->film->sums + BN_DIRECT;
    bn_picture light = {WIDTH, 1, {noise[0], noise[1], noise[2]}};
    Bn__Display display = BN__DISPLAY__INIT;
    for (; display.tone_map <= BN__DISPLAY__TONE_MAP__LINEAR; display.tone_map++) {
        bn_bitmap want = {0}, got = {0};
        bn_isa_limit(BN_ISA_SCALAR);
        bn_display_look(fixture->pool, &light, BN__PASS__BEAUTY, &display, (bn_look){0, NAN},
                        &want);
        bn_isa_limit(isa);
        bn_display_look(fixture->pool, &light, BN__PASS__BEAUTY, &display, (bn_look){0, NAN}, &got);
        assert_memory_equal(got.rgbx, want.rgbx, 4 * WIDTH);
        bn_bitmap_free(&want);
        bn_bitmap_free(&got);
    }
    bn_fixture_destroy(fixture);
}

static void check_cancelled(Bn__Gather__Mode mode) {
    bn_fixture *fixture = random_fixture(20, 20);
    Bn__Gather gather = bn_fixture_settings(mode);
    atomic_bool cancel = true;
    bn_error err;
    assert_false(bn_gather(fixture->scratch, fixture->pool, &fixture->input, &gather,
                           BN__PASS__BEAUTY, &cancel, &fixture->picture, &err));
    assert_contains(err.text, "cancelled");
    const bn_picture *picture = bn_fixture_pass(fixture, gather, BN__PASS__BEAUTY);
    for (size_t i = 0; i < bn_fixture_pixels(fixture); i++)
        if (fixture->film->counts[BN_HALF_DIRECT][i] > 0) assert_true(picture->rgb[0][i] > 0);
    bn_fixture_destroy(fixture);
}

static void test_a_gather_can_be_cancelled(void **state) {
    check_cancelled(BN__GATHER__MODE__SMOOTH);
    check_cancelled(BN__GATHER__MODE__EXACT);
}

static void test_open_image_denoise_cleans_a_wall_or_says_how_to_get_it(void **state) {
    bn_fixture *fixture = bn_fixture_create(48, 32);
    for (size_t i = 0; i < 4 * bn_fixture_pixels(fixture); i++)
        bn_fixture_add(fixture, i / 4, BN_BOTH_HALVES,
                       (bn_fixture_sample){.diffuse = bn_splat(1000 * bn_fixture_noise(fixture)),
                                           .albedo = bn_splat(0.5f)});
    Bn__Gather gather = bn_fixture_settings(BN__GATHER__MODE__OIDN);
    bn_error err;
    if (!bn_gather(fixture->scratch, fixture->pool, &fixture->input, &gather, BN__PASS__BEAUTY,
                   NULL, &fixture->picture, &err)) {
        bn_fixture_destroy(fixture);
        assert_contains(err.text, "`make oidn`");
        print_message("%s\n", bn_oidn_problem());
        skip();
        return;
    }
    double squared_error = 0;
    for (size_t i = 0; i < bn_fixture_pixels(fixture); i++)
        squared_error += bn_square(fixture->picture.rgb[1][i] - 1000);
    assert_near(sqrt(squared_error / (double)bn_fixture_pixels(fixture)), 0, 100); /* From 500. */
    bn_fixture_destroy(fixture);
    check_passes_add_up(BN__GATHER__MODE__OIDN);
    check_cancelled(BN__GATHER__MODE__OIDN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_direct_and_indirect_add_up_to_beauty),
        cmocka_unit_test(test_off_gives_the_plain_means),
        cmocka_unit_test(test_guides_are_in_world_space),
        cmocka_unit_test(test_defaults_follow_the_scale_of_what_is_seen),
        BN_TEST_EACH_ISA(test_vectors_give_the_scalar_result),
        cmocka_unit_test(test_threads_and_an_earlier_picture_change_nothing),
        cmocka_unit_test(test_a_band_with_the_rows_around_it_gives_the_whole_pictures_values),
        BN_TEST_EACH_ISA(test_vector_tone_maps_give_the_scalar_result),
        cmocka_unit_test(test_a_gather_can_be_cancelled),
        cmocka_unit_test(test_open_image_denoise_cleans_a_wall_or_says_how_to_get_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
