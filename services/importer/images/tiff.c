#include "services/importer/images/tiff.h"

#include <string.h>
#include <tiffio.h>

typedef struct {
    const uint8_t *data;
    uint64_t size, at;
} stream;

static tmsize_t read_bytes(thandle_t handle, void *out, tmsize_t wanted) {
    stream *s = handle;
    if (s->at >= s->size) return 0;
    uint64_t count = (uint64_t)wanted < s->size - s->at ? (uint64_t)wanted : s->size - s->at;
    memcpy(out, s->data + s->at, count);
    s->at += count;
    return (tmsize_t)count;
}

static toff_t seek(thandle_t handle, toff_t offset, int origin) {
    stream *s = handle;
    return s->at = offset + (origin == SEEK_SET ? 0 : (origin == SEEK_CUR ? s->at : s->size));
}

static toff_t size_of(thandle_t handle) { return ((stream *)handle)->size; }
static int do_nothing(thandle_t handle) { return 0; }

static int keep_quiet(TIFF *tiff, void *context, const char *module, const char *format,
                      va_list arguments) {
    return 1;
}

static TIFF *open_stream(stream *input) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_quiet, NULL);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_quiet, NULL);
    TIFF *tiff = TIFFClientOpenExt("", "rm", input, read_bytes, read_bytes, seek, do_nothing,
                                   size_of, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

/* libtiff multiplies colours by their alpha. */
static void straighten(uint8_t (*texels)[4], size_t count) {
    for (size_t i = 0; i < count; i++)
        for (int c = 0, alpha = texels[i][3]; c < 3 && alpha > 0 && alpha < 255; c++)
            texels[i][c] =
                texels[i][c] < alpha ? (uint8_t)((texels[i][c] * 255 + alpha / 2) / alpha) : 255;
}

bool bn_tiff_read(const uint8_t *data, size_t size, uint32_t *width, uint32_t *height,
                  uint8_t (*texels)[4], bn_error *err) {
    stream input = {data, size};
    TIFF *tiff = open_stream(&input);
    if (!tiff) return bn_fail(err, "the TIFF is truncated or damaged");
    char why_not[1024];
    bool ok = TIFFRGBAImageOK(tiff, why_not) ||
              bn_fail(err,
                      "Bounce does not read this kind of TIFF (%.200s); save it with 8 or 16 bits "
                      "a channel, or as PNG",
                      why_not);
    if (ok) {
        TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, width);
        TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, height);
    }
    if (ok && texels) {
        ok = TIFFReadRGBAImageOriented(tiff, *width, *height, (uint32_t *)texels,
                                       ORIENTATION_TOPLEFT, 1) ||
             bn_fail(err, "the TIFF is truncated or damaged");
        if (ok) straighten(texels, (size_t)*width * *height);
    }
    TIFFClose(tiff);
    return ok;
}
