/* camera_rays.h: how the rays of a camera start. */
#pragma once

#include "shared/render/geometry/surface.h"

/* The part of a camera ray that is not clipped. It is empty if near is beyond far. `random`, in
 * the unit square, chooses where the ray passes the lens. */
bn_span bn_camera_lens_span(const bn_camera *camera, bn_vec2 pixel, bn_vec2 random);
/* The same through the middle of the lens. */
bn_span bn_camera_span(const bn_camera *camera, bn_vec2 pixel);
bn_cone bn_camera_cone(const bn_camera *camera);
