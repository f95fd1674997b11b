/* fuzz.h: what libFuzzer calls, and replay.c too. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/scene/blob.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline bn_blob *blob_of(const uint8_t *data, size_t size) {
    return bn_blob_adopt((bn_bytes){memcpy(bn_alloc(size, 1), data, size), size});
}
