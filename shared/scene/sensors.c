#include "shared/scene/sensors.h"

#include "shared/scene/values.h"

bn_estimate bn_sensor_estimate(const float pixels[BN_SENSOR_PIXELS]) {
    double mean = 0, squares = 0;
    for (int i = 0; i < BN_SENSOR_PIXELS; i++) mean += (double)pixels[i] / BN_SENSOR_PIXELS;
    for (int i = 0; i < BN_SENSOR_PIXELS; i++) squares += (pixels[i] - mean) * (pixels[i] - mean);
    return (bn_estimate){mean, sqrt(squares / (BN_SENSOR_PIXELS * (BN_SENSOR_PIXELS - 1)))};
}

void bn_sensors_fit(Bn__Sampling *sampling) {
    double count = 0;
    for (size_t i = 0; i < sampling->n_grids; i++)
        count += (double)sampling->grids[i]->columns * sampling->grids[i]->rows;
    double across = fmax(ceil(sqrt(count)), 1);
    sampling->width = BN_SENSOR_SIDE * (uint32_t)across;
    sampling->height = BN_SENSOR_SIDE * (uint32_t)fmax(ceil(count / across), 1);
}

uint32_t bn_sensor_of_pixel(const Bn__Sampling *sampling, uint32_t x, uint32_t y) {
    return y / BN_SENSOR_SIDE * (sampling->width / BN_SENSOR_SIDE) + x / BN_SENSOR_SIDE;
}

bool bn_sensor_at(const Bn__Sampling *sampling, uint32_t number, bn_sensor *out) {
    for (size_t i = 0; i < sampling->n_grids; i++) {
        const Bn__Grid *grid = sampling->grids[i];
        uint64_t points = (uint64_t)grid->columns * grid->rows;
        if (number >= points) {
            number -= (uint32_t)points;
            continue;
        }
        uint32_t whole_rows = number / grid->columns;
        double column = number % grid->columns + 0.5, row = whole_rows + 0.5;
        const Bn__Vec3 *corner = grid->corner, *right = grid->column_step, *down = grid->row_step;
        *out = (bn_sensor){bn_vec3_message(corner->x + column * right->x + row * down->x,
                                           corner->y + column * right->y + row * down->y,
                                           corner->z + column * right->z + row * down->z),
                           grid->normal};
        return true;
    }
    return false;
}
