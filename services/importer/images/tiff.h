/* tiff.h: TIFF images in memory, through libtiff. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "shared/base/error.h"

/* Gives the size. Unless `texels` is NULL, also fills it with RGBA, in rows from the top. */
bool bn_tiff_read(const uint8_t *data, size_t size, uint32_t *width, uint32_t *height,
                  uint8_t (*texels)[4], bn_error *err);
