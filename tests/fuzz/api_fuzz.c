/* The API's request bodies and names. Whatever they accept must make a spec that direct accepts. */
#include <stdlib.h>

#include "services/gateway/base/name.h"
#include "services/gateway/edits/edits.h"
#include "services/gateway/workspace/camera.h"
#include "services/gateway/workspace/settings.h"
#include "services/importer/compile/compile.h"
#include "services/importer/demo/demo.h"
#include "shared/base/limits.h"
#include "shared/base/message.h"
#include "shared/wire/spec.h"
#include "tests/fuzz/fuzz.h"

static bn_edits_file any_file(void *blob, bn_edits_file_kind kind, const char *name) {
    return (bn_edits_file){blob};
}

static const Bn__Manifest *demo(void) {
    static bn_import_options options;
    static bn_raw_scene *raw;
    static const Bn__Manifest *manifest;
    if (manifest) return manifest;
    options = bn_import_defaults();
    raw = bn_raw_scene_create(&options, NULL);
    bn_error err;
    if (!bn_demo_build(raw, &err) || !(manifest = bn_compile(raw, NULL, &err))) abort();
    return manifest;
}

static void check_spec(const bn_viewpoint *camera, const bn_settings *settings,
                       const json_t *edits) {
    Bn__BlobRef blob = bn_blob_ref(&(bn_hash){0}, 1);
    Bn__Sampling sampling = bn_settings_sampling(settings);
    Bn__Goal goal = bn_settings_goal(settings, BN_MAX_WORKERS);
    Bn__Gather gather;
    Bn__Display display = bn_settings_display(settings, &gather);
    Bn__RenderSpec spec = BN__RENDER_SPEC__INIT;
    spec.camera = bn_viewpoint_message(camera);
    spec.lighting = bn_edits_lighting(edits, demo(), (bn_edits_files){any_file, &blob});
    spec.sampling = &sampling;
    spec.goal = &goal;
    spec.display = &display;
    if (!bn_spec_check(&spec, &(bn_error){0})) abort();
    bn_message_free(spec.camera);
    bn_message_free(spec.lighting);
}

static void try_body(const json_t *body) {
    bn_error err;
    json_auto_t *none = json_object();
    bn_viewpoint camera = bn_viewpoint_of(demo()->cameras[0]);
    bn_settings settings = bn_settings_default();
    bn_viewpoint_change(&camera, body, demo(), &err);
    bn_settings_change(&settings, body, BN_MAX_LIVE_PIXELS, &err);
    json_auto_t *edits = bn_edits_patch(none, body, &err);
    check_spec(&camera, &settings, edits ?: none);
    if (!edits) return;
    json_auto_t *setup = bn_edits_setup(edits), *applied = bn_edits_with_setup(edits, setup);
    json_auto_t *described = bn_edits_describe(edits, demo(), (bn_edits_files){0});
    if (!described || !bn_edits_check(applied, &err)) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bn_error err;
    json_auto_t *body = bn_json_parse_object(data, size, &err);
    if (body) try_body(body);
    char *path = memcpy(bn_alloc(size + 1, 1), data, size), *name = bn_file_name_of(path);
    if (!bn_file_name_check(name, &err)) abort();
    free(name);
    free(path);
    return 0;
}
