/* photometry.h: from an IES or EULUMDAT file to a lamp's profile. */
#pragma once

#include <jansson.h>

#include "shared/scene/blob.h"

/* Tells the format by its content, and describes the fitting in `report` (docs/lighting.md). On
 * success the caller frees profile->data, a packed Profile. An error names its line. */
bool bn_photometry_compile(const bn_blob *file, json_t *report, bn_bytes *profile, bn_error *err);
