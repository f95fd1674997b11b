/* What holds for every gather: the passes, the defaults, and the same bits on any machine. */
#include "shared/base/memory.h"
#include "shared/gather/gather.h"
#include "tests/unit/check.h"
#include "tests/unit/film/studio.h"

static bn_studio *random_studio(uint32_t width, uint32_t height) {
    bn_studio *studio = bn_studio_create(width, height);
    bn_studio_fill_at_random(studio);
    return studio;
}

static void assert_same_bits(const bn_picture *a, const bn_picture *b) {
    for (size_t c = 0; c < 3; c++)
        assert_memory_equal(a->rgb[c], b->rgb[c], sizeof(float) * a->width * a->height);
}

static void check_passes_add_up(Bn__Gather__Mode mode) {
    bn_studio *studio = random_studio(37, 21);
    Bn__Gather gather = bn_studio_gather(mode);
    bn_picture direct = bn_studio_copy(bn_studio_develop(studio, gather, BN__PASS__DIRECT));
    bn_picture indirect = bn_studio_copy(bn_studio_develop(studio, gather, BN__PASS__INDIRECT));
    bn_picture lux = bn_studio_copy(bn_studio_develop(studio, gather, BN__PASS__ILLUMINANCE));
    const bn_picture *beauty = bn_studio_develop(studio, gather, BN__PASS__BEAUTY);
    for (size_t i = 0; i < bn_studio_pixels(studio); i++) {
        for (size_t c = 0; c < 3; c++)
            assert_near(direct.rgb[c][i] + indirect.rgb[c][i], beauty->rgb[c][i], 1e-4);
        assert_near(lux.rgb[0][i], M_PI * bn_luminance(bn_planes_get(beauty->rgb, i)), 1e-4);
    }
    bn_picture_free(&direct);
    bn_picture_free(&indirect);
    bn_picture_free(&lux);
    bn_studio_destroy(studio);
}

static void test_direct_and_indirect_add_up_to_beauty(void **state) {
    check_passes_add_up(BN__GATHER__MODE__OFF);
    check_passes_add_up(BN__GATHER__MODE__EXACT);
    check_passes_add_up(BN__GATHER__MODE__SMOOTH);
}

static void test_off_gives_the_plain_means(void **state) {
    bn_studio *studio = random_studio(37, 21);
    const bn_film *film = studio->film;
    const bn_picture *beauty =
        bn_studio_develop(studio, bn_studio_gather(BN__GATHER__MODE__OFF), BN__PASS__BEAUTY);
    for (size_t i = 0; i < bn_studio_pixels(studio); i++)
        assert_near(beauty->rgb[2][i],
                    bn_film_mean(film, BN_EMISSION, i).z + bn_film_mean(film, BN_DIRECT, i).z +
                        bn_film_mean(film, BN_DIFFUSE, i).z + bn_film_mean(film, BN_GLOSSY, i).z,
                    1e-5);
    bn_studio_destroy(studio);
}

static void test_guides_are_in_world_space(void **state) {
    bn_studio *studio = bn_studio_create(2, 1);
    studio->input.origin.z = 1000;
    bn_studio_show_nothing(studio, 1);
    Bn__Gather gather = BN__GATHER__INIT;
    const bn_picture *position = bn_studio_develop(studio, gather, BN__PASS__POSITION);
    assert_near(position->rgb[2][0], 1000 - BN_STUDIO_WALL, 1e-3);
    assert_near(position->rgb[2][1], 0, 0);
    assert_near(bn_studio_develop(studio, gather, BN__PASS__NORMAL)->rgb[2][0], 1, 0);
    bn_studio_destroy(studio);
}

static void test_defaults_follow_the_scale_of_what_is_seen(void **state) {
    for (Bn__Gather__Mode mode = BN__GATHER__MODE__SMOOTH; mode <= BN__GATHER__MODE__EXACT;
         mode++) {
        bn_studio *studio = random_studio(37, 21);
        Bn__Gather gather = bn_studio_gather(mode);
        bn_picture metres = bn_studio_copy(bn_studio_develop(studio, gather, BN__PASS__BEAUTY));
        for (size_t i = 0; i < bn_studio_pixels(studio); i++) {
            studio->guides->depth[i] *= 1000;
            studio->guides->beyond_depth[i] *= 1000;
            for (size_t axis = 0; axis < 3; axis++) studio->guides->position[axis][i] *= 1000;
        }
        studio->input.scene_size = 1e9f; /* As a vast ground plane makes it. */
        const bn_picture *millimetres = bn_studio_develop(studio, gather, BN__PASS__BEAUTY);
        for (size_t i = 0; i < bn_studio_pixels(studio); i++)
            assert_near(millimetres->rgb[1][i], metres.rgb[1][i], 1e-3);
        bn_picture_free(&metres);
        bn_studio_destroy(studio);
    }
}

/* Gathers on one thread, `band` rows at a time. */
static bn_picture gather_with(bn_studio *studio, Bn__Gather gather, const bn_kernels *kernels,
                              uint32_t band) {
    uint32_t height = studio->film->height;
    bn_picture out = {0};
    bn_picture_resize(&out, studio->film->width, height);
    bn_sheet sheets[BN_GATHER_SHEETS] = {0};
    bn_gathering gathering = {.film = studio->film,
                              .guides = studio->guides,
                              .settings = bn_gather_resolve(&gather, &studio->input),
                              .out = &out,
                              .pool = bn_pool_create(1),
                              .kernels = kernels,
                              .sheets = sheets};
    for (uint32_t first = 0; first < height; first += band)
        (gather.mode == BN__GATHER__MODE__EXACT ? bn_gather_exact : bn_gather_smooth)(
            &gathering, (bn_rows){first, first + band < height ? first + band : height});
    for (size_t i = 0; i < BN_GATHER_SHEETS; i++) bn_sheet_free(&sheets[i]);
    bn_pool_destroy(gathering.pool);
    return out;
}

static void check_same_bits(Bn__Gather__Mode mode, uint32_t width, uint32_t height, uint32_t band) {
    bn_studio *studio = random_studio(width, height);
    Bn__Gather gather = bn_studio_gather(mode);
    const bn_picture *usual = bn_studio_develop(studio, gather, BN__PASS__BEAUTY);
    const size_t lanes[] = {1, 4, 8, 16};
    for (size_t i = 0; i < BN_COUNT(lanes); i++) {
        bn_picture got = gather_with(studio, gather, bn_kernels_for(lanes[i]), band);
        assert_same_bits(&got, usual);
        bn_picture_free(&got);
    }
    bn_studio_destroy(studio);
}

static void test_vectors_threads_and_bands_give_the_scalar_result(void **state) {
    assert_int_equal(bn_kernels_for(1)->lanes, 1);
    for (Bn__Gather__Mode mode = BN__GATHER__MODE__SMOOTH; mode <= BN__GATHER__MODE__EXACT;
         mode++) {
        for (uint32_t width = 16; width <= 33; width++) check_same_bits(mode, width, 6, 6);
        check_same_bits(mode, 19, 170, 70);
    }
}

static void test_vector_tone_maps_give_the_scalar_result(void **state) {
    enum { WIDTH = 203 };
    bn_studio *studio = random_studio(WIDTH, 1);
    bn_picture light = {
        WIDTH, 1, {studio->film->sums[0], studio->film->sums[1], studio->film->sums[2]}};
    for (Bn__Display__ToneMap curve = 0; curve <= BN__DISPLAY__TONE_MAP__LINEAR; curve++)
        for (size_t lanes = 4; lanes <= 16; lanes *= 2) {
            uint8_t want[4 * WIDTH], got[4 * WIDTH];
            bn_vec3 gain = {0.1f, 1, 3};
            bn_kernels_scalar.tone_map_row(
                &(bn_toning){&light, &(bn_bitmap){WIDTH, 1, want}, gain, curve}, 0, 0);
            bn_kernels_for(lanes)->tone_map_row(
                &(bn_toning){&light, &(bn_bitmap){WIDTH, 1, got}, gain, curve}, 0, 0);
            assert_memory_equal(got, want, sizeof want);
        }
    bn_studio_destroy(studio);
}

static void check_cancelled(Bn__Gather__Mode mode) {
    bn_studio *studio = random_studio(20, 20);
    Bn__Gather gather = bn_studio_gather(mode);
    atomic_bool cancel = true;
    bn_error err;
    assert_false(bn_develop(studio->scratch, studio->pool, &studio->input, &gather,
                            BN__PASS__BEAUTY, &cancel, &studio->picture, &err));
    assert_contains(err.text, "cancelled");
    assert_true(bn_studio_develop(studio, gather, BN__PASS__BEAUTY)->rgb[0][210] > 0);
    bn_studio_destroy(studio);
}

static void test_a_gather_can_be_cancelled(void **state) {
    check_cancelled(BN__GATHER__MODE__SMOOTH);
    check_cancelled(BN__GATHER__MODE__EXACT);
}

static void test_open_image_denoise_cleans_a_wall_or_says_how_to_get_it(void **state) {
    bn_studio *studio = bn_studio_create(48, 32);
    for (size_t i = 0; i < 4 * bn_studio_pixels(studio); i++)
        bn_studio_add(studio, i / 4, BN_BOTH_HALVES,
                      (bn_studio_sample){.diffuse = bn_splat(1000 * bn_studio_noise(studio)),
                                         .albedo = bn_splat(0.5f)});
    Bn__Gather gather = bn_studio_gather(BN__GATHER__MODE__OIDN);
    bn_error err;
    if (!bn_develop(studio->scratch, studio->pool, &studio->input, &gather, BN__PASS__BEAUTY, NULL,
                    &studio->picture, &err)) {
        bn_studio_destroy(studio);
        assert_contains(err.text, "`make oidn`");
        print_message("%s\n", bn_oidn_problem());
        skip();
        return;
    }
    double squared_error = 0;
    for (size_t i = 0; i < bn_studio_pixels(studio); i++)
        squared_error += bn_square(studio->picture.rgb[1][i] - 1000);
    assert_near(sqrt(squared_error / (double)bn_studio_pixels(studio)), 0, 100); /* From 500. */
    bn_studio_destroy(studio);
    check_passes_add_up(BN__GATHER__MODE__OIDN);
    check_cancelled(BN__GATHER__MODE__OIDN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_direct_and_indirect_add_up_to_beauty),
        cmocka_unit_test(test_off_gives_the_plain_means),
        cmocka_unit_test(test_guides_are_in_world_space),
        cmocka_unit_test(test_defaults_follow_the_scale_of_what_is_seen),
        cmocka_unit_test(test_vectors_threads_and_bands_give_the_scalar_result),
        cmocka_unit_test(test_vector_tone_maps_give_the_scalar_result),
        cmocka_unit_test(test_a_gather_can_be_cancelled),
        cmocka_unit_test(test_open_image_denoise_cleans_a_wall_or_says_how_to_get_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
