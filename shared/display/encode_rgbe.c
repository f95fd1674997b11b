/* Ward's RGBE pixels, as differences along each row, which deflate well. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "shared/base/memory.h"
#include "shared/base/vec.h"
#include "shared/display/encode.h"

enum { CHANNELS = 4, EXPONENT = 3 };

static const float DIMMEST = 1e-30f, BRIGHTEST = 1e30f;

/* Each of the row's four planes is `width` bytes. */
static void pack_row(const bn_picture *picture, size_t y, uint8_t *row) {
    size_t width = picture->width;
    uint8_t left[CHANNELS] = {0};
    for (size_t x = 0, i = y * width; x < width; x++, i++) {
        float rgb[3];
        for (int c = 0; c < 3; c++) rgb[c] = bn_clamp(picture->rgb[c][i], 0, BRIGHTEST);
        /* With room for rounding up. A float's own exponent is 2 less than RGBE's. */
        float most = bn_max(bn_max(rgb[0], rgb[1]), bn_max(rgb[2], DIMMEST)) * (1 + 1.0f / 256);
        uint32_t bits;
        memcpy(&bits, &most, sizeof bits);
        uint8_t pixel[CHANNELS] = {[EXPONENT] = (uint8_t)((bits >> 23) + 2)};
        float scale;
        bits = (uint32_t)(127 + 136 - pixel[EXPONENT]) << 23;
        memcpy(&scale, &bits, sizeof scale);
        for (int c = 0; c < 3; c++) pixel[c] = (uint8_t)lrintf(rgb[c] * scale);
        for (int c = 0; c < CHANNELS; c++) row[c * width + x] = (uint8_t)(pixel[c] - left[c]);
        memcpy(left, pixel, sizeof left);
    }
}

bool bn_encode_rgbe(const bn_picture *picture, bn_bytes *out, bn_error *err) {
    size_t row_bytes = CHANNELS * (size_t)picture->width;
    z_stream stream = {0};
    /* Differences are small and do not repeat, so a search for matches would gain nothing. */
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) != Z_OK)
        return bn_fail(err, "encode a linear frame: out of memory");
    stream.avail_out = (uInt)deflateBound(&stream, row_bytes * picture->height);
    uint8_t *row = bn_alloc(row_bytes, 1), *file = stream.next_out = bn_alloc(stream.avail_out, 1);
    for (size_t y = 0; y < picture->height; y++) {
        pack_row(picture, y, row);
        stream.next_in = row;
        stream.avail_in = (uInt)row_bytes;
        deflate(&stream, y + 1 == picture->height ? Z_FINISH : Z_NO_FLUSH);
    }
    *out = (bn_bytes){file, stream.total_out};
    deflateEnd(&stream);
    free(row);
    return true;
}
