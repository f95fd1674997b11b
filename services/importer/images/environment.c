#include "services/importer/images/environment.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/images/exr.h"
#include "services/importer/images/radiance.h"
#include "services/importer/photometry/daylight.h"
#include "shared/base/memory.h"
#include "shared/base/vec.h"
#include "shared/scene/texture.h"

enum { MEMORY_SHARE_DIVISOR = 8 }; /* A map may take this fraction of a renderer's memory. */

static bool read_map(const bn_blob *file, bool exr, const bn_import_options *options,
                     bn_float_image *map, bn_error *err) {
    if (!(exr ? bn_exr_read_header : bn_radiance_read_header)(file->data, file->size, map, err) ||
        !bn_limit_check(options, BN_LIMIT_TEXTURE_SIDE, fmax(map->width, map->height), err))
        return false;
    map->rgb = bn_alloc((size_t)map->width * map->height, sizeof(bn_vec3));
    return (exr ? bn_exr_read : bn_radiance_read)(file->data, file->size, map, err);
}

/* Half floats turn a sun above 65,504 into infinity, which is taken as that value. */
static void mend(bn_float_image *map, json_t *notes) {
    const float brightest_half = 65504;
    float *end = map->rgb + 3 * (size_t)map->width * map->height;
    bool mended = false, lit = false;
    for (float *value = map->rgb; value < end; value++) {
        float usable = *value == INFINITY ? brightest_half : bn_max(*value, 0);
        mended |= usable != *value;
        lit |= usable > 0;
        *value = usable;
    }
    bn_float_image_standardize(map);
    for (float *value = map->rgb; value < end; value++) *value = bn_clamp(*value, 0, BN_MAX_LIGHT);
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
    bn_float_image image = {0};
    bool ok = read_map(file, exr, options, &image, err);
    if (ok) {
        json_t *notes = json_array();
        mend(&image, notes);
        bn_texture_level map =
            fit((bn_texture_level){image.width, image.height, image.rgb}, options, notes);
        *texture = bn_texture_pack(BN_TEXELS_FLOAT, map);
        json_object_update_new(report,
                               json_pack("{ss si si so}", "format", exr ? "EXR" : "HDR", "width",
                                         map.width, "height", map.height, "notes", notes));
        bn_daylight_describe(map, image.nits > 0, report);
    }
    free(image.rgb);
    return ok;
}
