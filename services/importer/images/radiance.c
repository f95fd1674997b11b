#include "services/importer/images/radiance.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/color.h"
#include "shared/base/memory.h"

typedef uint8_t rgbe[4];

typedef struct {
    const uint8_t *at, *end;
    bn_vec3 exposure; /* What the values have been multiplied by. */
    bool xyz;
    /* For the scanlines, then for the pixels in one: how many, and how far apart in the image. */
    long counts[2], steps[2], first;
} reading;

/* For free(). NULL at the end. */
static char *next_line(reading *r) {
    const uint8_t *start = r->at, *end = memchr(start, '\n', (size_t)(r->end - start));
    if (!end) return NULL;
    r->at = end + 1;
    return g_strstrip(g_strndup((const char *)start, (size_t)(end - start)));
}

static bool read_numbers(const char *line, const char *key, float *out, int count) {
    if (!g_str_has_prefix(line, key)) return false;
    char *rest = (char *)line + strlen(key);
    for (int i = 0; i < count; i++) out[i] = strtof(rest, &rest);
    return true;
}

static void read_variable(reading *r, const char *line, bn_float_image *image) {
    float by[3] = {1, 1, 1};
    if (read_numbers(line, "EXPOSURE=", by, 1)) by[1] = by[2] = by[0];
    read_numbers(line, "COLORCORR=", by, 3);
    if (isnormal(by[0] * by[1] * by[2]) && by[0] > 0)
        r->exposure = bn_mul(r->exposure, bn_v3(by[0], by[1], by[2]));
    read_numbers(line, "PRIMARIES=", (float *)image->primaries, 8);
    r->xyz |= g_str_has_prefix(line, "FORMAT=") && strstr(line, "xyze");
}

/* Such as "-Y 512 +X 1024": rows from the top, and in each the pixels from the left. */
static bool read_resolution(reading *r, char *line, bn_float_image *image) {
    char signs[2], axes[2];
    for (int i = 0; i < 2; i++) {
        line += strspn(line, " \t");
        if (strlen(line) < 2) return false;
        signs[i] = line[0];
        axes[i] = line[1];
        r->counts[i] = strtol(line + 2, &line, 10);
        if (!strchr("+-", signs[i]) || !strchr("XY", axes[i]) || r->counts[i] < 1 ||
            r->counts[i] > INT32_MAX)
            return false;
        *(axes[i] == 'X' ? &image->width : &image->height) = (uint32_t)r->counts[i];
    }
    for (int i = 0; i < 2; i++) {
        r->steps[i] = (signs[i] == '+' ? 1 : -1) * (axes[i] == 'X' ? 1 : -(long)image->width);
        if (r->steps[i] < 0) r->first -= r->steps[i] * (r->counts[i] - 1);
    }
    return axes[0] != axes[1];
}

static bool read_header(reading *r, bn_float_image *image, bn_error *err) {
    if (r->end - r->at < 2 || memcmp(r->at, "#?", 2) != 0)
        return bn_fail(err,
                       "this is not an environment map: Bounce reads Radiance .hdr and OpenEXR");
    for (bool ended = false;;) {
        g_autofree char *line = next_line(r);
        if (!line) return bn_fail(err, "the .hdr is truncated or damaged");
        if (ended && *line) {
            if (r->xyz) memset(image->primaries, 0, sizeof image->primaries);
            return read_resolution(r, line, image) ||
                   bn_fail(err, "the header of the .hdr is damaged: it gives no size");
        }
        read_variable(r, line, image);
        ended = !*line;
    }
}

/* Whole pixels, of which (1, 1, 1, n) repeats the one before; a second such counts in 256s. */
static bool read_plain_scanline(reading *r, rgbe *pixels, long count) {
    for (long x = 0, shift = 0; x < count; r->at += 4) {
        if (r->end - r->at < 4) return false;
        bool repeats = x > 0 && r->at[0] == 1 && r->at[1] == 1 && r->at[2] == 1;
        long run = repeats ? (long)r->at[3] << shift : 1;
        if (run > count - x || shift > 24) return false;
        for (; run > 0; run--, x++) memcpy(pixels[x], repeats ? pixels[x - 1] : r->at, 4);
        shift = repeats ? shift + 8 : 0;
    }
    return true;
}

/* Each channel by itself, in runs of one value and stretches of several. */
static bool read_scanline(reading *r, rgbe *pixels, long count) {
    const uint8_t mark[4] = {2, 2, (uint8_t)(count >> 8), (uint8_t)count};
    if (count > 0x7FFF || r->end - r->at < 4 || memcmp(r->at, mark, 4) != 0)
        return read_plain_scanline(r, pixels, count);
    r->at += 4;
    for (int channel = 0; channel < 4; channel++)
        for (long x = 0; x < count;) {
            if (r->at == r->end) return false;
            bool is_run = *r->at > 128;
            long length = *r->at++ - (is_run ? 128 : 0), bytes = is_run ? 1 : length;
            if (length > count - x || bytes > r->end - r->at) return false;
            for (long i = 0; i < length; i++) pixels[x++][channel] = r->at[is_run ? 0 : i];
            r->at += bytes;
        }
    return true;
}

static bn_vec3 light_of(const reading *r, const rgbe pixel) {
    float scale = pixel[3] ? ldexpf(1, pixel[3] - 136) : 0;
    bn_vec3 value = bn_v3(scale * pixel[0] / r->exposure.x, scale * pixel[1] / r->exposure.y,
                          scale * pixel[2] / r->exposure.z);
    return r->xyz ? bn_rgb_from_xyz(value) : value;
}

bool bn_radiance_read_header(const uint8_t *data, size_t size, bn_float_image *image,
                             bn_error *err) {
    return read_header(&(reading){data, data + size, {1, 1, 1}}, image, err);
}

bool bn_radiance_read(const uint8_t *data, size_t size, bn_float_image *image, bn_error *err) {
    reading r = {data, data + size, {1, 1, 1}};
    if (!read_header(&r, image, err)) return false;
    rgbe *pixels = bn_alloc((size_t)r.counts[1], sizeof *pixels);
    bool ok = true;
    for (long line = 0; ok && line < r.counts[0]; line++) {
        ok = read_scanline(&r, pixels, r.counts[1]);
        for (long i = 0; i < r.counts[1]; i++)
            ((bn_vec3 *)image->rgb)[r.first + line * r.steps[0] + i * r.steps[1]] =
                light_of(&r, pixels[i]);
    }
    free(pixels);
    return ok || bn_fail(err, "the .hdr is truncated or damaged");
}
