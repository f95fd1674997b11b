/* report.h: a finished measurement as one HTML file to print, which loads nothing and runs nothing.
 */
#pragma once

#include <jansson.h>

#include "shared/base/file.h"
#include "shared/scene/camera.h"

typedef struct {
    bn_bytes beauty, false_color; /* JPEGs. */
    bn_camera camera;             /* Of both... */
    Bn__Vec3 origin;              /* ...in the space around this point. */
} bn_report_pictures;

bn_bytes bn_measurement_report(const json_t *results, const bn_report_pictures *pictures);
