#include "services/importer/raw/affine.h"

#include "shared/scene/check.h"

static const double THICKNESS = 1e-5;

bn_vec3 bn_unit_or_zero(bn_point v) {
    double length = sqrt(v.at[0] * v.at[0] + v.at[1] * v.at[1] + v.at[2] * v.at[2]);
    if (!isnormal(length) || length < 1e-150) return bn_splat(0);
    return bn_point_narrow((bn_point){{v.at[0] / length, v.at[1] / length, v.at[2] / length}});
}

bn_vec3 bn_affine_direction(const bn_affine *a, bn_vec3 direction) {
    bn_affine linear = *a;
    for (int row = 0; row < 3; row++) linear.m[row][3] = 0;
    return bn_unit_or_zero(bn_affine_point(&linear, bn_point_of(direction)));
}

static bn_affine cofactors(const bn_affine *a) {
    bn_affine result = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            result.m[row][column] = bn_transform_cofactor((const double *)a, row, column);
    return result;
}

bn_vec3 bn_affine_normal(const bn_affine *a, bn_vec3 normal) {
    bn_affine transform = cofactors(a);
    bn_vec3 result = bn_affine_direction(&transform, normal);
    return bn_affine_determinant(a) < 0 ? bn_negate(result) : result;
}

bn_affine bn_affine_multiply(const bn_affine *outer, const bn_affine *inner) {
    bn_affine result = {0};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            for (int k = 0; k < 3; k++)
                result.m[row][column] += outer->m[row][k] * inner->m[k][column];
        result.m[row][3] += outer->m[row][3];
    }
    return result;
}

bn_affine bn_affine_translation(bn_point offset) {
    bn_affine result = BN_AFFINE_IDENTITY;
    for (int row = 0; row < 3; row++) result.m[row][3] = offset.at[row];
    return result;
}

bn_affine bn_affine_compose(const double translation[3], const double rotation[4],
                            const double scale[3]) {
    double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    double norm = x * x + y * y + z * z + w * w, s = norm == 0 ? 0 : 2 / norm;
    bn_affine result = {{
        {1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), translation[0]},
        {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), translation[1]},
        {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), translation[2]},
    }};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) result.m[row][column] *= scale[column];
    return result;
}

bn_affine bn_affine_from_columns(const double columns[16]) {
    bn_affine result;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            result.m[row][column] = columns[4 * column + row];
    return result;
}

bn_affine bn_affine_inverse(const bn_affine *a) {
    bn_affine minors = cofactors(a), result = {0};
    double determinant = bn_affine_determinant(a);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            result.m[row][column] = minors.m[column][row] / determinant;
            result.m[row][3] -= result.m[row][column] * a->m[column][3];
        }
    return result;
}

bn_affine bn_affine_scaling(bn_point factors) {
    return (bn_affine){{{factors.at[0]}, {0, factors.at[1]}, {0, 0, factors.at[2]}}};
}

bn_affine bn_affine_rotation(bn_point axis, double degrees) {
    double half = degrees * M_PI / 360, length = hypot(hypot(axis.at[0], axis.at[1]), axis.at[2]);
    if (length == 0) return BN_AFFINE_IDENTITY;
    double s = sin(half) / length;
    return bn_affine_compose((double[3]){0},
                             (double[4]){s * axis.at[0], s * axis.at[1], s * axis.at[2], cos(half)},
                             (double[3]){1, 1, 1});
}

double bn_affine_determinant(const bn_affine *a) {
    return bn_transform_determinant((const double *)a);
}

static double largest_entry(const bn_affine *a) {
    double largest = 0;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) largest = fmax(largest, fabs(a->m[row][column]));
    return largest;
}

/* Such a transform's cofactors take the direction that it loses to the normal of the plane. */
void bn_affine_thicken(bn_affine *a) {
    bn_affine lost = cofactors(a);
    double area = largest_entry(&lost), length = largest_entry(a);
    if (area == 0 || fabs(bn_affine_determinant(a)) > 0.01 * THICKNESS * length * area) return;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            a->m[row][column] += THICKNESS * length * lost.m[row][column] / area;
}

void bn_blend_add(bn_blend *blend, const bn_affine *transform, double weight) {
    if (!(weight > 0)) return;
    blend->weight += weight;
    for (int i = 0; i < 12; i++) blend->sum.m[i / 4][i % 4] += weight * transform->m[i / 4][i % 4];
}

bn_affine bn_blend_mean(const bn_blend *blend, const bn_affine *if_empty) {
    if (blend->weight == 0) return *if_empty;
    bn_affine mean = blend->sum;
    for (int i = 0; i < 12; i++) mean.m[i / 4][i % 4] /= blend->weight;
    return mean;
}
