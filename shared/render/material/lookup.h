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
} bn_lookup;

/* `use` may be NULL. The result points into the scene. */
bn_lookup bn_lookup_make(const Bn__TextureUse *use, const bn_scene *scene);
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
