#include "services/importer/images/float_image.h"

#include <string.h>

#include "services/importer/raw/affine.h"

static const float REC_709[4][2] = {
    {0.64f, 0.33f}, {0.30f, 0.60f}, {0.15f, 0.06f}, {0.3127f, 0.3290f}};

/* From XYZ to the cone responses in which Bradford's method changes one white for another. */
static const bn_affine BRADFORD = {
    {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};

/* From RGB to cone responses, scaled so that white gives (1, 1, 1). */
static bn_affine to_adapted_cones(const float primaries[4][2]) {
    bn_affine to_xyz = {0};
    for (int c = 0; c < 3; c++) {
        to_xyz.m[0][c] = primaries[c][0];
        to_xyz.m[1][c] = primaries[c][1];
        to_xyz.m[2][c] = 1 - primaries[c][0] - primaries[c][1];
    }
    bn_point white = {{primaries[3][0], primaries[3][1], 1 - primaries[3][0] - primaries[3][1]}};
    bn_affine from_xyz = bn_affine_inverse(&to_xyz),
              result = bn_affine_multiply(&BRADFORD, &to_xyz);
    bn_point weights = bn_affine_point(&from_xyz, white), cones = bn_affine_point(&BRADFORD, white);
    for (int i = 0; i < 9; i++) result.m[i / 3][i % 3] *= weights.at[i % 3] / cones.at[i / 3];
    return result;
}

/* False if the primaries are Rec.709's, or make no sense, as the zeros that some programs write. */
static bool find_conversion(const float primaries[4][2], bn_affine *out) {
    bool differ = false;
    for (int i = 0; i < 8; i++)
        differ |= fabsf(primaries[i / 2][i % 2] - REC_709[i / 2][i % 2]) > 1e-3f;
    bn_affine own = to_adapted_cones(primaries), standard = to_adapted_cones(REC_709);
    bn_affine back = bn_affine_inverse(&standard);
    *out = bn_affine_multiply(&back, &own);
    return differ && isnormal(bn_affine_determinant(out));
}

void bn_float_image_standardize(bn_float_image *image) {
    size_t count = (size_t)image->width * image->height;
    bn_vec3 *pixels = (bn_vec3 *)image->rgb;
    bn_affine conversion;
    if (find_conversion(image->primaries, &conversion))
        for (size_t i = 0; i < count; i++)
            pixels[i] = bn_point_narrow(bn_affine_point(&conversion, bn_point_of(pixels[i])));
    for (size_t i = 0; image->nits > 0 && i < count; i++)
        pixels[i] = bn_scale(pixels[i], image->nits);
    memcpy(image->primaries, REC_709, sizeof REC_709);
}
