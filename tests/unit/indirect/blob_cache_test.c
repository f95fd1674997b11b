/* A failed fetch is reported as the scene's problem, unless it was cut off. */
#include "services/indirect/blob_cache.h"

#include "tests/unit/check.h"
#include "tests/unit/indirect/direct.h"

static bool fetch_is_cut_off(const direct *self, uint64_t session, bn_error *err) {
    bn_fetch fetch = {connect_cache(self, 1024), session};
    bn_blob_source source = bn_fetch_source(&fetch);
    bn_hash hash = bn_hash_of("blob", 4);
    Bn__BlobRef absent = bn_blob_ref(&hash, 4);
    assert_null(source.get(source.context, &absent, err));
    bn_blob_cache_destroy(fetch.cache);
    return fetch.cut_off;
}

static void test_a_fetch_that_outlives_its_session_is_cut_off(void **state) {
    const direct *self = *state;
    bn_error err;
    assert_true(fetch_is_cut_off(self, self->session + 1, &err));
    assert_contains(err.text, "session has ended");
}

static void test_a_blob_that_the_store_lacks_is_the_scenes_fault(void **state) {
    const direct *self = *state;
    bn_error err;
    assert_false(fetch_is_cut_off(self, self->session, &err));
    assert_contains(err.text, "No such file");
}

int main(void) {
    const struct CMUnitTest blobs[] = {
        cmocka_unit_test(test_a_fetch_that_outlives_its_session_is_cut_off),
        cmocka_unit_test(test_a_blob_that_the_store_lacks_is_the_scenes_fault),
    };
    return cmocka_run_group_tests(blobs, start_direct, stop_direct);
}
