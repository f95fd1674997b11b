/* exr.h: writing an EXR some rows at a time, so that a picture of any size needs little memory.
 * It is one scan-line part of 32-bit floats: half floats would clip a sun, and blur a position. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shared/base/error.h"
#include "shared/base/pool.h"

enum { BN_EXR_CHUNK_ROWS = 16, BN_EXR_MOST_CHUNKS_AT_ONCE = 8 };

/* How many chunks of so many rows are compressed at once. Each needs three copies of itself. */
static inline uint32_t bn_exr_chunks_at_once(uint32_t rows) {
    uint32_t chunks = rows / (4 * BN_EXR_CHUNK_ROWS) ?: 1;
    return chunks < BN_EXR_MOST_CHUNKS_AT_ONCE ? chunks : BN_EXR_MOST_CHUNKS_AT_ONCE;
}

typedef struct {
    uint32_t width, height;
    const char *const *channels; /* Such as "R", "A", "Z" and "direct.R". No two are the same. */
    size_t channel_count;
    bool in_nits; /* Says that R = G = B = 1 is one nit, by the attribute whiteLuminance. */
    bool latlong; /* Says that it is a panorama, by the attribute envmap. */
} bn_exr_header;

typedef struct bn_exr_writer bn_exr_writer;

/* `fd` is an empty file, which stays the caller's. The header's names must outlive the writer. */
bn_exr_writer *bn_exr_begin(int fd, const bn_exr_header *header, bn_error *err);
/* `planes` has the next rows of each channel. But for the last, they are a multiple of
 * BN_EXR_CHUNK_ROWS. */
bool bn_exr_add_rows(bn_exr_writer *writer, bn_pool *pool, const float *const *planes,
                     uint32_t rows, bn_error *err);
/* Frees the writer, and returns whether the file is whole. An earlier failure's `err` is kept. */
bool bn_exr_end(bn_exr_writer *writer, bn_error *err);
