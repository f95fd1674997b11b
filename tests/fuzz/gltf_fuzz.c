/* The glTF reader, and the compiler behind it. What they accept must pass a renderer's check. */
#include <stdlib.h>

#include "services/importer/compile/compile.h"
#include "services/importer/gltf/gltf.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static bn_import_options options;
    if (!options.name) {
        options = bn_import_defaults();
        options.name = "scene.gltf";
        options.threads = options.limits[BN_LIMIT_UNPACKED_MB] = 1;
        options.limits[BN_LIMIT_TRIANGLES] = options.limits[BN_LIMIT_INSTANCES] = 2000;
        options.limits[BN_LIMIT_TEXTURE_SIDE] = 64;
    }
    bn_error err = {0};
    bn_files *files = bn_files_adopt(blob_of(data, size), &options, &err);
    if (!files) return 0;
    bn_raw_scene *raw = bn_raw_scene_create(&options, files);
    if (bn_gltf_read(raw, bn_files_main(files), &err) && !bn_compile(raw, NULL, &err) &&
        strstr(err.text, "compiled scene"))
        abort();
    bn_raw_scene_destroy(raw);
    bn_files_close(files);
    return 0;
}
