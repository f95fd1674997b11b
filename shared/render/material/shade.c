/* A material's values at a point: its factors times its maps. */
#include "shared/render/material/material.h"

/* Alpha and emission are read unblurred, so that every ray agrees on them. */
static bn_mesh_point unblurred(const bn_mesh_point *point) {
    bn_mesh_point sharp = *point;
    sharp.coverage = 0;
    return sharp;
}

static inline bn_rgba base_color(const bn_material *material, const bn_mesh_point *point) {
    bn_rgba color = bn_lookup_at(&material->maps[BN_MAP_COLOR], point);
    if (point->part->mesh->colors && !material->covers_vertex_colors) {
        bn_rgba painted = bn_mesh_point_color(point);
        color = (bn_rgba){bn_mul(color.rgb, painted.rgb), color.alpha * painted.alpha};
    }
    return (bn_rgba){bn_mul(color.rgb, material->factors.color),
                     bn_min(color.alpha * material->factors.alpha, 1)};
}

bn_rgba bn_material_color(const bn_material *material, const bn_mesh_point *point) {
    if (material->alpha_mode == BN__MATERIAL__ALPHA_MODE__OPAQUE)
        return (bn_rgba){base_color(material, point).rgb, 1};
    bn_mesh_point sharp = unblurred(point);
    bn_rgba color = base_color(material, &sharp);
    if (material->alpha_mode == BN__MATERIAL__ALPHA_MODE__MASK)
        color.alpha = color.alpha >= material->alpha_cutoff;
    return color;
}

bn_vec3 bn_material_emission(const bn_material *material, const bn_mesh_point *point,
                             float cosine) {
    bn_mesh_point sharp = unblurred(point);
    bn_vec3 nits =
        bn_mul(material->emission, bn_lookup_at(&material->maps[BN_MAP_EMISSION], &sharp).rgb);
    if (material->factors.coat > 0) {
        float coat =
            material->factors.coat * bn_lookup_at(&material->maps[BN_MAP_COAT], &sharp).rgb.x;
        nits = bn_scale(nits, 1 - coat * bn_lerp(BN_COAT_F0, 1, bn_grazing_weight(cosine)));
    }
    if (material->alpha_mode == BN__MATERIAL__ALPHA_MODE__OPAQUE) return nits;
    return bn_scale(nits, bn_material_color(material, point).alpha);
}

bool bn_material_is_clear(const bn_material *material, const bn_mesh_point *point) {
    bn_mesh_point sharp = unblurred(point);
    float scale = bn_lookup_at(&material->maps[BN_MAP_METAL_ROUGHNESS], &sharp).rgb.y;
    return material->factors.roughness * scale <= BN_CLEAR_ROUGHNESS;
}

static bn_vec3 mapped_normal(const bn_lookup *map, float scale, const bn_surface *surface) {
    if (!map->texture) return surface->normal;
    bn_vec3 texel = bn_lookup_filter(map, &surface->point).rgb;
    bn_vec3 bend = bn_v3((2 * texel.x - 1) * scale, (2 * texel.y - 1) * scale, 2 * texel.z - 1);
    bend = bn_lookup_turn_normal(map, bend);
    const bn_part *part = surface->point.part;
    if (part->mesh->tangents && !bn_lookup_is_projected(map, part))
        return bn_surface_bend_normal(surface, bend, NULL, map->keeps_normals);
    bn_vec2 uvs[3];
    bn_lookup_corners(map, &surface->point, uvs);
    return bn_surface_bend_normal(surface, bend, uvs, map->keeps_normals);
}

static void apply_maps(const bn_material *material, const bn_surface *surface,
                       bn_material_values *values) {
    const bn_lookup *maps = material->maps;
    const bn_mesh_point *point = &surface->point;
    bn_vec3 metal_roughness = bn_lookup_at(&maps[BN_MAP_METAL_ROUGHNESS], point).rgb;
    values->roughness *= metal_roughness.y;
    values->metallic *= bn_min(metal_roughness.z, 1);
    values->specular *= bn_lookup_at(&maps[BN_MAP_SPECULAR], point).alpha;
    values->specular_color =
        bn_mul(values->specular_color, bn_lookup_at(&maps[BN_MAP_SPECULAR_COLOR], point).rgb);
    values->transmission *= bn_min(bn_lookup_at(&maps[BN_MAP_TRANSMISSION], point).rgb.x, 1);
    values->coat *= bn_lookup_at(&maps[BN_MAP_COAT], point).rgb.x;
    values->coat_roughness *= bn_lookup_at(&maps[BN_MAP_COAT_ROUGHNESS], point).rgb.y;
    values->sheen_color =
        bn_mul(values->sheen_color, bn_lookup_at(&maps[BN_MAP_SHEEN_COLOR], point).rgb);
    values->sheen_roughness *= bn_lookup_at(&maps[BN_MAP_SHEEN_ROUGHNESS], point).alpha;
    values->translucency *= bn_lookup_at(&maps[BN_MAP_TRANSLUCENCY], point).alpha;
    values->translucent_color =
        bn_mul(values->translucent_color, bn_lookup_at(&maps[BN_MAP_TRANSLUCENT_COLOR], point).rgb);
    values->normal = mapped_normal(&maps[BN_MAP_NORMAL], material->normal_scale, surface);
    values->coat_normal =
        mapped_normal(&maps[BN_MAP_COAT_NORMAL], material->coat_normal_scale, surface);
}

void bn_material_bsdf(const bn_material *material, const bn_surface *surface, bn_vec3 out,
                      const bn_boundary *boundary, bn_bsdf *bsdf) {
    if (material->matte) {
        bn_bsdf_make_matte(bsdf, base_color(material, &surface->point).rgb, surface->normal);
        return;
    }
    bn_rgba color = bn_material_color(material, &surface->point);
    bn_material_values values = material->factors;
    values.color = color.rgb;
    values.alpha = color.alpha;
    values.normal = values.coat_normal = surface->normal;
    if (material->detailed) apply_maps(material, surface, &values);
    bn_bsdf_make(bsdf, &values, out, boundary);
}
