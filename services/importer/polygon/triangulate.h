/* triangulate.h: triangles for a face that may be concave, or have holes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "services/importer/raw/affine.h"

/* Points to the front of a ring of points, with twice its area as length. */
bn_point bn_polygon_area_vector(const bn_point *points, size_t count);

/* `points` holds the outline and then each hole, wound either way; `ends` says where each of those
 * rings ends. Writes indices of points, wound as the outline is, and returns the number of
 * triangles: at most the points, and two for each ring. */
size_t bn_triangulate(const bn_point *points, const uint32_t *ends, size_t rings,
                      uint32_t (*triangles)[3]);
