/* radiance.h: Radiance pictures (.hdr), in any orientation and either kind of run-length coding.
 * stb reads only the commonest form, and Radiance's own library is not packaged. */
#pragma once

#include "services/importer/images/float_image.h"
#include "shared/base/error.h"

/* Sets all of *image but its pixels. */
bool bn_radiance_read_header(const uint8_t *data, size_t size, bn_float_image *image,
                             bn_error *err);
/* Fills image->rgb, which is as large as the header says, with the file's exposure undone. */
bool bn_radiance_read(const uint8_t *data, size_t size, bn_float_image *image, bn_error *err);
