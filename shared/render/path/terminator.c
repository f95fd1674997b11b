#include "shared/render/path/terminator.h"

/* Between a facet and the one that the ray leaves by. A column of five sides has 0.31. */
static const float LEAST_COSINE = 0.3f;

float bn_terminator_emerge(const bn_world *world, const bn_part *part, bn_vec3 facing,
                           bn_ray *ray) {
    bn_hit hit = bn_bvh_nearest(world->geometry->bvh, &(bn_span){*ray, 0, INFINITY}, NULL);
    if (hit.part == BN_NO_PART || &world->geometry->parts[hit.part] != part) return 0;
    bn_surface exit;
    bn_surface_at(&exit, world->geometry, ray, &hit, 0);
    if (-bn_dot(exit.facing, facing) < LEAST_COSINE) return 0;
    ray->origin = bn_surface_exit(&exit, ray->direction);
    return hit.distance;
}
