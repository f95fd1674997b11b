/* terminator.h: light at the edge of the shadow on a coarse, smooth mesh.
 * There a facet faces away from light that its normals still face, which would leave a black step.
 * So a ray may dip under its facet, if it comes out again through a neighbouring one. It does not
 * through a wall's other side, or a room's corner, so no light leaks; nor does its origin move, so
 * contact shadows stay. */
#pragma once

#include "shared/render/path/world.h"

/* `ray` starts just under the triangle of `part` that has the normal `facing`, and points into
 * it. If it comes out as above, moves its origin there and returns the distance; otherwise 0. */
float bn_terminator_emerge(const bn_world *world, const bn_part *part, bn_vec3 facing, bn_ray *ray);
