#include "shared/display/encode.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <turbojpeg.h>
#include <zlib.h>

#include "shared/base/memory.h"

enum { FULL_COLOR_QUALITY = 90 };

bool bn_encode_jpeg(const bn_bitmap *bitmap, int quality, bn_bytes *out, bn_error *err) {
    tjhandle encoder = tjInitCompress();
    if (!encoder) return bn_fail(err, "start the JPEG encoder: %s", tjGetErrorStr2(NULL));
    uint8_t *jpeg = NULL;
    unsigned long size = 0;
    int chroma = quality >= FULL_COLOR_QUALITY ? TJSAMP_444 : TJSAMP_420;
    bool ok = tjCompress2(encoder, bitmap->rgbx, (int)bitmap->width, 0, (int)bitmap->height,
                          TJPF_RGBX, &jpeg, &size, chroma, quality, 0) == 0;
    if (ok)
        *out = (bn_bytes){memcpy(bn_resize(NULL, size, 1), jpeg, size), size};
    else
        bn_error_set(err, "encode a JPEG at quality %d: %s", quality, tjGetErrorStr2(encoder));
    tjFree(jpeg);
    tjDestroy(encoder);
    return ok;
}

static void fail_png(png_structp png, const char *cause) {
    bn_error_set(png_get_error_ptr(png), "encode a PNG: %s", cause);
    png_longjmp(png, 1);
}

static bool write_png(png_structp png, png_infop info, const bn_bitmap *bitmap, FILE *stream) {
    if (setjmp(png_jmpbuf(png))) return false;
    png_init_io(png, stream);
    /* A render has few long repeats: searching for them is most of the time, and saves little. */
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_set_IHDR(png, info, bitmap->width, bitmap->height, 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_write_info(png, info);
    png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (size_t y = 0; y < bitmap->height; y++)
        png_write_row(png, bitmap->rgbx + 4 * y * bitmap->width);
    png_write_end(png, NULL);
    return true;
}

bool bn_encode_png(const bn_bitmap *bitmap, bn_bytes *out, bn_error *err) {
    char *data = NULL;
    size_t size = 0;
    bn_error_set(err, "encode a PNG: out of memory");
    FILE *stream = open_memstream(&data, &size);
    if (!stream) return false;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, err, fail_png, NULL);
    png_infop info = png_create_info_struct(png);
    bool ok = info && write_png(png, info, bitmap, stream);
    png_destroy_write_struct(&png, &info);
    ok = fclose(stream) == 0 && ok;
    if (ok)
        *out = (bn_bytes){(uint8_t *)data, size};
    else
        free(data);
    return ok;
}

bn_bytes bn_encode_pfm(const bn_picture *picture) {
    char header[48];
    size_t width = picture->width, height = picture->height;
    size_t header_size =
        (size_t)snprintf(header, sizeof header, "PF\n%zu %zu\n-1.0\n", width, height);
    bn_bytes file = {.size = header_size + width * height * 3 * sizeof(float)};
    file.data = memcpy(bn_alloc(file.size, 1), header, header_size);
    uint8_t *next = file.data + header_size;
    for (size_t y = height; y-- > 0;) /* PFM runs from the bottom. */
        for (size_t x = 0; x < width; x++)
            for (size_t color = 0; color < 3; color++, next += sizeof(float))
                memcpy(next, &picture->rgb[color][y * width + x], sizeof(float));
    return file;
}
