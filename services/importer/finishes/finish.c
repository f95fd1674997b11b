#include "services/importer/finishes/finish.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "services/importer/finishes/patterns.h"
#include "services/importer/images/follow_recipe.h"
#include "shared/base/color.h"
#include "shared/base/memory.h"
#include "shared/scene/texture.h"

#define BUILT_IN "finishes/"

enum { PATTERN_SIDE = 1024 };
enum { MEMORY_SHARE_DIVISOR = 64 }; /* A map may take this fraction of a renderer's memory. */

const char *bn_finish_built_in(const char *path) {
    return g_str_has_prefix(path, BUILT_IN) && bn_pattern_named(path + strlen(BUILT_IN))
               ? path + strlen(BUILT_IN)
               : NULL;
}

/* With green up, as in glTF. */
static bn_vec3 normal_at(const bn_pattern_point *points, size_t x, size_t y) {
    const size_t side = PATTERN_SIDE;
    float left = points[y * side + (x + side - 1) % side].height,
          right = points[y * side + (x + 1) % side].height;
    float above = points[(y + side - 1) % side * side + x].height,
          below = points[(y + 1) % side * side + x].height;
    return bn_normalize(bn_v3(left - right, below - above, 2.0f / PATTERN_SIDE));
}

static bn_image draw(bn_pattern *pattern, bn_texture_role role) {
    const size_t side = PATTERN_SIDE;
    bn_pattern_point *points = bn_alloc(side * side, sizeof *points);
    for (size_t y = 0; y < side; y++)
        for (size_t x = 0; x < side; x++)
            points[y * side + x] =
                pattern(((float)x + 0.5f) / PATTERN_SIDE, ((float)y + 0.5f) / PATTERN_SIDE);
    bn_image image = {PATTERN_SIDE, PATTERN_SIDE, bn_alloc(side * side, 4)};
    for (size_t i = 0; i < side * side; i++) {
        bn_vec3 value = bn_splat(points[i].roughness), color = points[i].color;
        if (role == BN_TEXTURE_COLOR)
            value =
                bn_v3(bn_srgb_encode(color.x), bn_srgb_encode(color.y), bn_srgb_encode(color.z));
        if (role == BN_TEXTURE_NORMAL)
            value = bn_add_scaled(bn_splat(0.5f), normal_at(points, i % side, i / side), 0.5f);
        const float channels[4] = {value.x, value.y, value.z, 1};
        for (int c = 0; c < 4; c++)
            image.texels[i][c] = (uint8_t)lrintf(255 * bn_clamp(channels[c], 0, 1));
    }
    free(points);
    return image;
}

static bool decode(const bn_blob *file, const bn_import_options *options, bn_image *image,
                   bn_error *err) {
    bn_image_source source = {options->name, file->data, file->size};
    uint32_t width = 0, height = 0;
    return bn_image_measure(&source, &width, &height, err) &&
           bn_limit_check(options, BN_LIMIT_TEXTURE_SIDE, fmax(width, height), err) &&
           (bn_image_decode(&source, options->texture == BN_TEXTURE_COLOR, image) ||
            bn_fail(err, "the image is truncated or damaged"));
}

bool bn_finish_compile(const bn_blob *file, const bn_import_options *options, json_t *report,
                       bn_bytes *texture, bn_error *err) {
    static const bn_recipe_kind RECIPES[] = {[BN_TEXTURE_COLOR] = BN_RECIPE_CUT_OUT,
                                             [BN_TEXTURE_ROUGHNESS] = BN_RECIPE_ROUGH_AND_METAL,
                                             [BN_TEXTURE_NORMAL] = BN_RECIPE_BUMP};
    bn_image images[2] = {0};
    if (!file)
        images[0] = draw(bn_pattern_named(bn_finish_built_in(options->path)), options->texture);
    if (file && !decode(file, options, &images[0], err)) return false;

    uint32_t width = images[0].width, height = images[0].height;
    size_t budget = (size_t)options->memory_mb * BN_MEGABYTE / MEMORY_SHARE_DIVISOR;
    json_t *notes = json_array();
    while (bn_texture_bytes(BN_TEXELS_SRGB, width, height) > budget) {
        width = width / 2 ?: 1;
        height = height / 2 ?: 1;
    }
    if (width * height < images[0].width * images[0].height)
        json_array_append_new(notes, json_sprintf("The image was halved to %u x %u pixels, to fit "
                                                  "the renderers' memory limit of %u MB.",
                                                  width, height, options->memory_mb));
    *texture =
        bn_recipe_follow(&(bn_recipe){RECIPES[options->texture]}, images, MAX(width, height));
    json_object_update_new(
        report, json_pack("{si si so}", "width", width, "height", height, "notes", notes));
    return true;
}
