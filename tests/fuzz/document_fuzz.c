/* The reader of scene documents. An input is a document and then, after a zero byte, the part that
 * is named by 64 zeros. What is accepted must pass a renderer's check. */
#include <glib.h>
#include <stdlib.h>

#include "services/importer/compile/compile.h"
#include "services/importer/document/document.h"
#include "tests/fuzz/fuzz.h"

static bn_import_options options;

static void remove_parts(void) { bn_path_remove(options.parts); }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!options.name) {
        options = bn_import_defaults();
        options.name = "scene.bounce";
        options.parts = g_dir_make_tmp(NULL, NULL);
        options.threads = options.limits[BN_LIMIT_UNPACKED_MB] = 1;
        options.limits[BN_LIMIT_TRIANGLES] = options.limits[BN_LIMIT_INSTANCES] = 2000;
        options.limits[BN_LIMIT_TEXTURE_SIDE] = 64;
        atexit(remove_parts);
    }
    size_t length = strnlen((const char *)data, size), start = MIN(length + 1, size);
    g_autofree char *part = g_strdup_printf("%s/%064d", options.parts, 0);
    g_file_set_contents_full(part, (const char *)data + start, (gssize)(size - start),
                             G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    bn_error err = {0};
    bn_files *files = bn_files_adopt(blob_of(data, length), &options, &err);
    if (!files) return 0;
    bn_raw_scene *raw = bn_raw_scene_create(&options, files);
    if (bn_document_read(raw, bn_files_main(files), &err) && !bn_compile(raw, NULL, &err) &&
        strstr(err.text, "compiled scene"))
        abort();
    bn_raw_scene_destroy(raw);
    bn_files_close(files);
    return 0;
}
