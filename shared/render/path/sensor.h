/* sensor.h: paths that start at the points of a grid, and not at the camera. */
#pragma once

#include "shared/render/path/batch.h"

/* Starts the path at the pixel's point, on a patch of matte white that no ray can hit. With a sun's
 * path, it only looks whether the sun is in sight at the time that the slot's `u` picks. */
void bn_sensor_launch(bn_batch *batch, const bn_path *path, uint32_t x, uint32_t y);
