#include "services/importer/images/environment.h"

#include <limits.h>
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

#include "services/importer/images/exr.h"
#include "shared/base/memory.h"
#include "shared/base/vec.h"
#include "shared/scene/texture.h"

enum { MEMORY_SHARE_DIVISOR = 8 }; /* A map may take this fraction of a renderer's memory. */

static bool check_side(const bn_import_options *options, bn_texture_level map, bn_error *err) {
    return bn_limit_check(options, BN_LIMIT_TEXTURE_SIDE, fmax(map.width, map.height), err);
}

static bool read_exr(const bn_blob *file, const bn_import_options *options, bn_texture_level *map,
                     bn_error *err) {
    if (!bn_exr_read(file->data, file->size, &map->width, &map->height, NULL, err) ||
        !check_side(options, *map, err))
        return false;
    float *rgb = bn_alloc((size_t)map->width * map->height, sizeof(bn_vec3));
    map->texels = rgb;
    return bn_exr_read(file->data, file->size, &map->width, &map->height, rgb, err);
}

/* stb reads on past the end of its input, as zeros and for ever, so it gets a reader that knows. */
typedef struct {
    const bn_blob *file;
    size_t at;
    bool overran;
} cursor;

static int read_bytes(void *context, char *out, int wanted) {
    cursor *c = context;
    size_t count = c->file->size - c->at < (size_t)wanted ? c->file->size - c->at : (size_t)wanted;
    memcpy(out, c->file->data + c->at, count);
    c->at += count;
    if (count > 0) return (int)count;
    c->overran = true;
    memset(out, 1, (size_t)wanted);
    return wanted;
}

static void skip_bytes(void *context, int count) {}
static int has_overrun(void *context) { return ((const cursor *)context)->overran; }

static bool read_radiance(const bn_blob *file, const bn_import_options *options,
                          bn_texture_level *map, bn_error *err) {
    int width = 0, height = 0, size = (int)fmin((double)file->size, INT_MAX);
    if (!stbi_is_hdr_from_memory(file->data, size))
        return bn_fail(err,
                       "this is not an environment map: Bounce reads Radiance .hdr and OpenEXR");
    if (!stbi_info_from_memory(file->data, size, &width, &height, NULL) || width < 1 || height < 1)
        return bn_fail(err, "the header of the .hdr is damaged, or not of RGBE rows from the top");
    *map = (bn_texture_level){(uint32_t)width, (uint32_t)height};
    if (!check_side(options, *map, err)) return false;
    cursor input = {file};
    map->texels =
        stbi_loadf_from_callbacks(&(stbi_io_callbacks){read_bytes, skip_bytes, has_overrun}, &input,
                                  &width, &height, NULL, 3);
    return (map->texels && !input.overran) || bn_fail(err, "the .hdr is truncated or damaged");
}

/* Half floats turn a sun above 65,504 into infinity, which is taken as that value. */
static void mend(float *values, size_t count, json_t *notes) {
    const float brightest_half = 65504;
    bool mended = false, lit = false;
    for (float *value = values; value < values + count; value++) {
        float usable = *value == INFINITY ? brightest_half : bn_clamp(*value, 0, BN_MAX_LIGHT);
        mended |= usable != *value;
        lit |= usable > 0;
        *value = usable;
    }
    if (mended)
        json_array_append_new(notes, json_string("Negative, infinite or NaN pixels were clamped."));
    if (!lit)
        json_array_append_new(notes, json_string("The map is all black, so it gives no light."));
}

static bn_texture_level fit(bn_texture_level map, const bn_import_options *options, json_t *notes) {
    size_t budget = (size_t)options->memory_mb * BN_MEGABYTE / MEMORY_SHARE_DIVISOR;
    uint32_t width = map.width;
    while (bn_texture_bytes(BN_TEXELS_FLOAT, map.width, map.height) > budget)
        map = bn_texture_halve(BN_TEXELS_FLOAT, map, (void *)map.texels);
    if (map.width < width)
        json_array_append_new(notes,
                              json_sprintf("The map was halved to %u x %u pixels, to fit the "
                                           "renderers' memory limit of %u MB.",
                                           map.width, map.height, options->memory_mb));
    return map;
}

bool bn_environment_compile(const bn_blob *file, const bn_import_options *options, json_t *report,
                            bn_bytes *texture, bn_error *err) {
    bool exr = file->size >= 4 && memcmp(file->data, "v/1\1", 4) == 0;
    bn_texture_level map = {0};
    bool ok = exr ? read_exr(file, options, &map, err) : read_radiance(file, options, &map, err);
    if (ok) {
        json_t *notes = json_array();
        mend((float *)map.texels, 3 * (size_t)map.width * map.height, notes);
        map = fit(map, options, notes);
        *texture = bn_texture_pack(BN_TEXELS_FLOAT, map);
        json_object_update_new(report,
                               json_pack("{ss si si so}", "format", exr ? "EXR" : "HDR", "width",
                                         map.width, "height", map.height, "notes", notes));
    }
    free((void *)map.texels);
    return ok;
}
