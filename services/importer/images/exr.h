/* exr.h: a C face for OpenEXR's reader. Its own C core cannot read DWA compression, which is what
 * most published environment maps use. The image is the display window of the likeliest layer; a
 * cube map is given in latitude and longitude. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "services/importer/images/float_image.h"
#include "shared/base/error.h"

/* Sets all of *image but its pixels. */
bool bn_exr_read_header(const uint8_t *data, size_t size, bn_float_image *image, bn_error *err);
/* Fills image->rgb, which is zeroed and as large as the header says. */
bool bn_exr_read(const uint8_t *data, size_t size, bn_float_image *image, bn_error *err);

#ifdef __cplusplus
}
#endif
