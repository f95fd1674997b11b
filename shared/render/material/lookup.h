/* lookup.h: filtered reads of 8-bit textures. */
#pragma once

#include "shared/render/geometry/surface.h"

/* A texture as a material uses it. */
typedef struct {
    const bn_texture *texture; /* NULL if the material has none here. */
    uint32_t uv_set;
    Bn__TextureUse__Wrap wrap_u, wrap_v;
    bool nearest;
    float transform[6];
    bool in_metres; /* It transforms lengths on the surface, not the mesh's own coordinates. */
    bool keeps_normals;
} bn_lookup;

/* `use` may be NULL. The result points into the scene. */
bn_lookup bn_lookup_make(const Bn__TextureUse *use, const bn_scene *scene);
/* A texture that repeats at a width, turned anticlockwise. It follows a mesh's coordinates if those
 * have one scale all over, and is otherwise projected along the axis nearest to each normal. */
bn_lookup bn_lookup_make_sized(const bn_texture *texture, float width_m, float rotation_deg);
/* Whether its corners are projected, so that the mesh's tangents do not fit them. */
static inline bool bn_lookup_is_projected(const bn_lookup *lookup, const bn_part *part) {
    return lookup->in_metres && !(part->instance->uv_metres > 0 && part->mesh->uvs[0]);
}
/* The mesh's coordinates at the point's corners, before the texture's transform. */
void bn_lookup_corners(const bn_lookup *lookup, const bn_mesh_point *point, bn_vec2 uvs[3]);
/* A normal map's vector, turned and mirrored as the texture's transform turns its picture. */
bn_vec3 bn_lookup_turn_normal(const bn_lookup *lookup, bn_vec3 normal);
/* Linear values, from the mip level that suits the point's coverage. There must be a texture. */
bn_rgba bn_lookup_filter(const bn_lookup *lookup, const bn_mesh_point *point);

/* The same, or opaque white without a texture. */
static inline bn_rgba bn_lookup_at(const bn_lookup *lookup, const bn_mesh_point *point) {
    return lookup->texture ? bn_lookup_filter(lookup, point) : (bn_rgba){{1, 1, 1}, 1};
}
