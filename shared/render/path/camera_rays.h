/* camera_rays.h: how the rays of a camera start. */
#pragma once

#include "shared/render/geometry/surface.h"

/* The part of a camera ray below the section. It is empty if near is beyond far. */
bn_span bn_camera_span(const bn_camera *camera, bn_vec2 pixel);
bn_cone bn_camera_cone(const bn_camera *camera);
