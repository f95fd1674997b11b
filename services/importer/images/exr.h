/* exr.h: a C face for OpenEXR's reader. Its own C core cannot read DWA compression, which is what
 * most published environment maps use. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include <stddef.h>
#include <stdint.h>

#include "shared/base/error.h"

/* Gives the size. Unless `rgb` is NULL, also fills it: three floats a pixel, rows from the top. */
bool bn_exr_read(const uint8_t *data, size_t size, uint32_t *width, uint32_t *height, float *rgb,
                 bn_error *err);

#ifdef __cplusplus
}
#endif
