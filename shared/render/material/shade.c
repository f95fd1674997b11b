/* A material's values at a point: its factors times its maps. */
#include "shared/render/material/material.h"

/* Alpha and emission are read unblurred, so that every ray agrees on them. */
static bn_spot unblurred(const bn_spot *spot) {
    bn_spot point = *spot;
    point.coverage = 0;
    return point;
}

static inline bn_rgba base_color(const bn_material *material, const bn_spot *spot) {
    bn_rgba color = bn_lookup_at(&material->maps[BN_MAP_COLOR], spot);
    if (spot->part->mesh->colors) {
        bn_rgba painted = bn_spot_color(spot);
        color = (bn_rgba){bn_mul(color.rgb, painted.rgb), color.alpha * painted.alpha};
    }
    return (bn_rgba){bn_mul(color.rgb, material->factors.color),
                     bn_min(color.alpha * material->factors.alpha, 1)};
}

bn_rgba bn_material_color(const bn_material *material, const bn_spot *spot) {
    if (material->alpha_mode == BN__MATERIAL__ALPHA_MODE__OPAQUE)
        return (bn_rgba){base_color(material, spot).rgb, 1};
    bn_spot point = unblurred(spot);
    bn_rgba color = base_color(material, &point);
    if (material->alpha_mode == BN__MATERIAL__ALPHA_MODE__MASK)
        color.alpha = color.alpha >= material->alpha_cutoff;
    return color;
}

bn_vec3 bn_material_emission(const bn_material *material, const bn_spot *spot) {
    bn_spot point = unblurred(spot);
    bn_vec3 nits =
        bn_mul(material->emission, bn_lookup_at(&material->maps[BN_MAP_EMISSION], &point).rgb);
    if (material->alpha_mode == BN__MATERIAL__ALPHA_MODE__OPAQUE) return nits;
    return bn_scale(nits, bn_material_color(material, spot).alpha);
}

static bn_vec3 mapped_normal(const bn_lookup *map, float scale, const bn_surface *surface) {
    if (!map->texture) return surface->normal;
    bn_vec3 texel = bn_lookup_filter(map, &surface->spot).rgb;
    bn_vec3 bend = bn_v3((2 * texel.x - 1) * scale, (2 * texel.y - 1) * scale, 2 * texel.z - 1);
    bn_vec2 uvs[3];
    bn_lookup_corners(map, &surface->spot, uvs);
    return bn_surface_bend_normal(surface, bend, uvs);
}

static void apply_maps(const bn_material *material, const bn_surface *surface, bn_finish *finish) {
    const bn_lookup *maps = material->maps;
    const bn_spot *spot = &surface->spot;
    bn_vec3 metal_roughness = bn_lookup_at(&maps[BN_MAP_METAL_ROUGHNESS], spot).rgb;
    finish->roughness *= metal_roughness.y;
    finish->metallic *= bn_min(metal_roughness.z, 1);
    finish->specular *= bn_lookup_at(&maps[BN_MAP_SPECULAR], spot).alpha;
    finish->specular_color =
        bn_mul(finish->specular_color, bn_lookup_at(&maps[BN_MAP_SPECULAR_COLOR], spot).rgb);
    finish->transmission *= bn_min(bn_lookup_at(&maps[BN_MAP_TRANSMISSION], spot).rgb.x, 1);
    finish->coat *= bn_lookup_at(&maps[BN_MAP_COAT], spot).rgb.x;
    finish->coat_roughness *= bn_lookup_at(&maps[BN_MAP_COAT_ROUGHNESS], spot).rgb.y;
    finish->sheen_color =
        bn_mul(finish->sheen_color, bn_lookup_at(&maps[BN_MAP_SHEEN_COLOR], spot).rgb);
    finish->sheen_roughness *= bn_lookup_at(&maps[BN_MAP_SHEEN_ROUGHNESS], spot).alpha;
    finish->normal = mapped_normal(&maps[BN_MAP_NORMAL], material->normal_scale, surface);
    finish->coat_normal =
        mapped_normal(&maps[BN_MAP_COAT_NORMAL], material->coat_normal_scale, surface);
}

void bn_material_bsdf(const bn_material *material, const bn_surface *surface, bn_vec3 out,
                      bn_bsdf *bsdf) {
    if (material->matte) {
        bn_bsdf_make_matte(bsdf, base_color(material, &surface->spot).rgb, surface->normal);
        return;
    }
    bn_rgba color = bn_material_color(material, &surface->spot);
    bn_finish finish = material->factors;
    finish.color = color.rgb;
    finish.alpha = color.alpha;
    finish.normal = finish.coat_normal = surface->normal;
    if (material->detailed) apply_maps(material, surface, &finish);
    bn_bsdf_make(bsdf, &finish, out, surface->back);
}
