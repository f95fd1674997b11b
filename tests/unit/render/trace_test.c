/* What bn_trace_job promises, on the demo: it has a mirror, glass, a window, a sun and a sky. */
#include <stdlib.h>

#include "services/importer/import.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/film/film.h"
#include "shared/render/trace.h"
#include "shared/scene/store.h"
#include "tests/unit/simd/each_isa.h"

enum { WIDTH = 45, HEIGHT = 26, SAMPLES = 4 };

static char store[] = "/tmp/bounce-trace-test-XXXXXX";
static bn_prepared_scene *prepared;
static Bn__RenderSpec spec = BN__RENDER_SPEC__INIT;

static int load_demo(void **state) {
    static bn_hash hash;
    static Bn__BlobRef scene;
    static Bn__Lighting lighting = BN__LIGHTING__INIT;
    static Bn__Sampling sampling = BN__SAMPLING__INIT;
    bn_import_options options = bn_import_defaults();
    options.path = options.name = "demo";
    options.store = mkdtemp(store);
    options.temporary = true;
    bn_error err;
    json_auto_t *report = bn_import(&options, &err);
    assert_true(bn_hash_from_text(json_string_value(json_object_get(report, "hash")), &hash));
    scene = bn_blob_ref(&hash, (uint64_t)json_integer_value(json_object_get(report, "size")));
    Bn__Manifest *manifest = *state = bn_manifest_load(&scene, bn_store_source(store), &err);
    lighting.environment = manifest->environment;
    spec.scene = &scene;
    spec.lighting = &lighting;
    spec.sampling = &sampling;
    spec.camera = manifest->cameras[0];
    prepared = bn_prepared_scene_create(&spec, NULL, bn_store_source(store), 2, &err);
    return prepared ? 0 : -1;
}

static int unload(void **state) {
    bn_prepared_scene_release(prepared);
    bn_message_free(*state);
    bn_path_remove(store);
    return 0;
}

static void add_job(bn_film *film, uint32_t threads, bn_tile tile, uint32_t first, uint32_t samples,
                    uint32_t halves) {
    bn_job job = {WIDTH, HEIGHT, tile, first, samples, halves};
    float *sums = bn_alloc(bn_job_floats(&job), sizeof *sums);
    bn_pool *pool = bn_pool_create(threads);
    assert_true(bn_trace_job(prepared, pool, &spec, &job, NULL, sums));
    assert_true(bn_job_check_sums(&job, sums, bn_job_floats(&job), &(bn_error){0}));
    bn_film_add(film, &job, sums);
    bn_pool_destroy(pool);
    free(sums);
}

static const bn_tile WHOLE = {0, 0, WIDTH, HEIGHT};

static bn_film *traced_in_one(void) {
    bn_film *film = bn_film_create(WIDTH, HEIGHT);
    add_job(film, 1, WHOLE, 0, SAMPLES, BN_BOTH_HALVES);
    return film;
}

/* Destroys both. */
static void assert_same(bn_film *got, bn_film *want, double tolerance) {
    for (size_t plane = 0; plane < BN_PLANE_COUNT; plane++) {
        double total = 0;
        for (size_t i = 0; i < WIDTH * HEIGHT; i++) {
            float sum = want->sums[plane][i];
            assert_near(got->sums[plane][i], sum, tolerance * (1 + fabsf(sum)));
            total += fabsf(sum);
        }
        assert_true(total > 0 || plane == BN_UNLIT); /* The demo has no unlit material. */
    }
    bn_film_destroy(got);
    bn_film_destroy(want);
}

static void test_the_two_halves_add_up_to_the_unsplit_estimate(void **state) {
    bn_film *film = bn_film_create(WIDTH, HEIGHT);
    add_job(film, 1, WHOLE, 0, SAMPLES, BN_DIRECT_HALF);
    add_job(film, 1, WHOLE, 0, SAMPLES, BN_INDIRECT_HALF);
    assert_same(film, traced_in_one(), 0);
}

static void test_tiles_ranges_and_threads_change_only_rounding(void **state) {
    const bn_tile tiles[] = {
        {0, 0, 7, HEIGHT}, {7, 0, WIDTH - 7, 9}, {7, 9, WIDTH - 7, HEIGHT - 9}};
    bn_film *film = bn_film_create(WIDTH, HEIGHT);
    for (size_t i = 0; i < BN_COUNT(tiles); i++) {
        add_job(film, 3, tiles[i], 1, SAMPLES - 1, BN_BOTH_HALVES);
        add_job(film, 2, tiles[i], 0, 1, BN_BOTH_HALVES);
    }
    assert_same(film, traced_in_one(), 1e-6);
}

static void test_every_instruction_set_gives_the_same_bits(void **state) {
    bn_isa isa = bn_test_isa();
    bn_isa_limit(BN_ISA_BASELINE);
    bn_film *plain = traced_in_one();
    bn_isa_limit(isa);
    assert_same(traced_in_one(), plain, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_two_halves_add_up_to_the_unsplit_estimate),
        cmocka_unit_test(test_tiles_ranges_and_threads_change_only_rounding),
        BN_TEST_ON(test_every_instruction_set_gives_the_same_bits, AVX2),
        BN_TEST_ON(test_every_instruction_set_gives_the_same_bits, AVX512),
    };
    return cmocka_run_group_tests(tests, load_demo, unload);
}
