/* The reader of Radiance pictures. What it accepts must pass a renderer's check. */
#include "services/importer/images/environment.h"
#include "shared/scene/texture.h"
#include "tests/fuzz/importing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bn_import_options options = small_limits("map.hdr");
    json_auto_t *report = json_object();
    bn_bytes map = {0};
    bn_error err;
    if (size > 0 && data[0] == '#' &&
        bn_environment_compile(&(bn_blob){data, size}, &options, report, &map, &err) &&
        !bn_texture_open(map.data, map.size, &(bn_texture){0}, &err))
        abort();
    free(map.data);
    return 0;
}
