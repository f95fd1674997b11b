/* extent.h: how far a scene's placed meshes reach. It has at least one, and they are clean. */
#pragma once

#include "services/importer/raw/raw_scene.h"

typedef struct {
    bn_point low, high;
} bn_extent;

/* What the designer came to see: all of the scene, but for strays such as a surveyor's marker. */
typedef struct {
    bn_extent extent;
    double area;
    double facing[3][2]; /* The area that shows from each axis's negative and positive side. */
    bool has_strays;
} bn_subject;

static inline bn_vec3 bn_extent_size(bn_extent e) {
    return bn_point_narrow(bn_point_between(e.low, e.high));
}

static inline bn_point bn_extent_centre(bn_extent e) {
    return (bn_point){{(e.low.at[0] + e.high.at[0]) / 2, (e.low.at[1] + e.high.at[1]) / 2,
                       (e.low.at[2] + e.high.at[2]) / 2}};
}

static inline bn_point bn_extent_corner(bn_extent e, int corner) {
    return (bn_point){{(corner & 1 ? e.high : e.low).at[0], (corner & 2 ? e.high : e.low).at[1],
                       (corner & 4 ? e.high : e.low).at[2]}};
}

/* From the vertices, since the box of a turned object is larger than the object. */
bn_extent bn_extent_of_scene(const bn_raw_scene *raw);
/* `whole` is the scene's extent. `by_triangles` takes longer, and finds strays inside a mesh too.
 */
bn_subject bn_subject_of_scene(const bn_raw_scene *raw, bn_extent whole, bool by_triangles);
