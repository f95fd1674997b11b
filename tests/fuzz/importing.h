/* importing.h: runs an input through the reader that a name chooses, and the compiler behind it.
 * What they accept must pass a renderer's check. */
#pragma once

#include <stdlib.h>

#include "services/importer/compile/compile.h"
#include "services/importer/formats.h"
#include "tests/fuzz/fuzz.h"

static inline bn_import_options small_limits(const char *name) {
    static bn_import_options options;
    if (!options.threads) options = bn_import_defaults();
    options.name = name;
    options.threads = options.limits[BN_LIMIT_UNPACKED_MB] = 1;
    options.limits[BN_LIMIT_TRIANGLES] = options.limits[BN_LIMIT_INSTANCES] = 2000;
    options.limits[BN_LIMIT_TEXTURE_SIDE] = options.limits[BN_LIMIT_NESTING] = 64;
    return options;
}

static inline int import_with(bn_import_options options, const uint8_t *data, size_t size) {
    bn_error err = {0};
    bn_files *files = bn_files_adopt(blob_of(data, size), &options, &err);
    if (!files) return 0;
    bn_raw_scene *raw = bn_raw_scene_create(&options, files);
    if (bn_formats_read(raw, &(const char *){NULL}, &err) && !bn_compile(raw, NULL, &err) &&
        strstr(err.text, "compiled scene"))
        abort();
    bn_raw_scene_destroy(raw);
    bn_files_close(files);
    return 0;
}
