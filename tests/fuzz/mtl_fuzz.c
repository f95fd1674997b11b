/* The MTL reader, behind an OBJ that uses its material "Paint". */
#include <glib.h>

#include "tests/fuzz/importing.h"

static const char OBJ[] = "mtllib a.mtl\nusemtl Paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL),
                    *path = g_strconcat(folder, "/a.mtl", NULL);
    if (!g_file_set_contents_full(path, (const char *)data, (gssize)size, 0, 0600, NULL)) abort();
    bn_import_options options = small_limits("scene.obj");
    options.added_files = folder;
    import_with(options, (const uint8_t *)OBJ, strlen(OBJ));
    bn_path_remove(folder);
    return 0;
}
