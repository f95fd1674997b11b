#include "services/gateway/base/transform.h"

#include <math.h>

static const double ROUNDING = 1e-9;

static double cofactor(const bn_transform *t, int row, int column) {
    const double *a = t->rows[(row + 1) % 3], *b = t->rows[(row + 2) % 3];
    int i = (column + 1) % 3, j = (column + 2) % 3;
    return a[i] * b[j] - a[j] * b[i];
}

static double determinant(const bn_transform *t) {
    double sum = 0;
    for (int column = 0; column < 3; column++) sum += t->rows[0][column] * cofactor(t, 0, column);
    return sum;
}

bn_transform bn_transform_read(const json_t *array) {
    bn_transform t;
    for (size_t i = 0; i < 12; i++)
        t.rows[i / 4][i % 4] = json_number_value(json_array_get(array, i));
    return json_array_size(array) == 12 && isnormal(determinant(&t)) ? t : BN_IDENTITY;
}

json_t *bn_transform_json(bn_transform transform) {
    json_t *array = json_array();
    for (size_t i = 0; i < 12; i++)
        json_array_append_new(array, json_real(transform.rows[i / 4][i % 4]));
    return array;
}

bn_transform bn_transform_then(bn_transform first, bn_transform second) {
    bn_transform both = {0};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            for (int k = 0; k < 3; k++)
                both.rows[row][column] += second.rows[row][k] * first.rows[k][column];
        both.rows[row][3] += second.rows[row][3];
    }
    return both;
}

bn_transform bn_transform_inverse(bn_transform transform) {
    bn_transform inverse = {0};
    double volume = determinant(&transform);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            inverse.rows[row][column] = cofactor(&transform, column, row) / volume;
            inverse.rows[row][3] -= inverse.rows[row][column] * transform.rows[column][3];
        }
    }
    return inverse;
}

bn_transform bn_transform_between(bn_transform from, bn_transform to) {
    return bn_transform_then(bn_transform_inverse(from), to);
}

bool bn_transform_is_identity(bn_transform transform) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            if (fabs(transform.rows[row][column] - (row == column)) > ROUNDING) return false;
    return true;
}

double bn_transform_scale(bn_transform transform) { return cbrt(fabs(determinant(&transform))); }

void bn_transform_apply(bn_transform transform, const double in[3], double w, double out[3]) {
    for (int row = 0; row < 3; row++) {
        const double *r = transform.rows[row];
        out[row] = r[0] * in[0] + r[1] * in[1] + r[2] * in[2] + r[3] * w;
    }
}
