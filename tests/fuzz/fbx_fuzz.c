/* The FBX reader. */
#include "tests/fuzz/importing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return import_with(small_limits("scene.fbx"), data, size);
}
