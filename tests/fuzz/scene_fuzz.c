/* The check of a compiled scene: what passes it must be safe to trace, and give finite light.
 * The input is blobs, each after its size in two bytes; the first is the manifest. */
#include <stdlib.h>

#include "shared/base/message.h"
#include "shared/film/film.h"
#include "shared/render/trace.h"
#include "tests/fuzz/fuzz.h"

enum { SIDE = 4 };

/* A hash's first byte stands for the blob's place in the input. */
static bn_blob *get(void *context, const Bn__BlobRef *ref, bn_error *err) {
    bn_bytes rest = *(bn_bytes *)context;
    for (int index = 0; rest.size >= 2; index++) {
        size_t size = rest.data[0] | rest.data[1] << 8;
        if (size > rest.size - 2) break;
        if (index == ref->hash.data[0]) return blob_of(rest.data + 2, size);
        rest = (bn_bytes){rest.data + 2 + size, rest.size - 2 - size};
    }
    bn_error_set(err, "no such blob");
    return NULL;
}

static void trace(bn_prepared_scene *prepared, const Bn__RenderSpec *spec) {
    float sums[BN_PLANE_COUNT * SIDE * SIDE];
    bn_pool *pool = bn_pool_create(1);
    for (int preview = 0; preview < 2; preview++) {
        bn_job job = {SIDE, SIDE, {0, 0, SIDE, SIDE}, 0, 2, BN_BOTH_HALVES, preview};
        bn_trace_job(prepared, pool, spec, &job, NULL, sums);
        if (!bn_job_check_sums(&job, sums, BN_COUNT(sums), &(bn_error){0})) abort();
    }
    bn_pool_destroy(pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bn_blob_source source = {get, &(bn_bytes){(uint8_t *)data, size}};
    Bn__BlobRef first = bn_blob_ref(&(bn_hash){0}, 1);
    bn_error err;
    Bn__Manifest *manifest = bn_manifest_load(&first, source, &err);
    if (!manifest) return 0;
    Bn__Lighting lighting = BN__LIGHTING__INIT;
    Bn__Sampling sampling = BN__SAMPLING__INIT;
    Bn__RenderSpec spec = BN__RENDER_SPEC__INIT;
    lighting.environment = manifest->environment;
    spec.scene = &first;
    spec.lighting = &lighting;
    spec.sampling = &sampling;
    spec.camera = manifest->cameras[0];
    bn_prepared_scene *prepared = bn_prepared_scene_create(&spec, NULL, source, 1, &err);
    if (prepared) trace(prepared, &spec);
    bn_prepared_scene_release(prepared);
    bn_message_free(manifest);
    return 0;
}
