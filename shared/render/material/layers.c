/* From a material's values to the lobes of its BSDF, from the top layer down. */
#include "shared/render/material/albedo.h"
#include "shared/render/material/bsdf.h"

static const float LEAST_COSINE = 0.01f;

/* A smoothed or mapped normal may face away from the viewer; this turns it just far enough. */
static bn_vec3 turn_towards(bn_vec3 normal, bn_vec3 out) {
    float cosine = bn_dot(normal, out);
    if (cosine >= LEAST_COSINE) return normal;
    return bn_normalize(bn_add_scaled(normal, out, LEAST_COSINE - cosine));
}

/* Adds `weight` of a reflection to the lobes, and returns the albedo of a whole one. The light that
 * bounces between facets is put back, tinted once more. */
static inline bn_vec3 add_reflection(bn_opaque *lobes, float weight, bn_vec3 f0, float f90,
                                     bn_ggx_albedo ggx) {
    bn_vec3 gain = bn_add_scaled(bn_splat(1), f0, 1 / (ggx.head_on + ggx.grazing) - 1);
    bn_vec3 head_on = bn_mul(f0, gain), grazing = bn_scale(gain, f90);
    lobes->f0 = bn_add_scaled(lobes->f0, head_on, weight);
    lobes->f90 = bn_add_scaled(lobes->f90, grazing, weight);
    return bn_add_scaled(bn_scale(head_on, ggx.head_on), grazing, ggx.grazing);
}

/* The next two take the share of light that reaches their layer, and return what passes it. */
static float add_coat(bn_bsdf *bsdf, const bn_material_values *values, float share) {
    bsdf->coat_normal = turn_towards(values->coat_normal, bsdf->out);
    bsdf->coat = (bn_opaque){.alpha = bn_ggx_alpha(values->coat_roughness), .gloss_chance = 1};
    bn_ggx_albedo ggx =
        bn_albedo_of_ggx(bn_dot(bsdf->coat_normal, bsdf->out), values->coat_roughness);
    float weight = share * values->coat;
    float albedo = weight * add_reflection(&bsdf->coat, weight, bn_splat(BN_COAT_F0), 1, ggx).x;
    bsdf->glossy_albedo = bn_add(bsdf->glossy_albedo, bn_splat(albedo));
    bsdf->chances[BN_LOBE_COAT] = albedo;
    return share - albedo;
}

static float add_sheen(bn_bsdf *bsdf, const bn_material_values *values, float share) {
    float whole = bn_albedo_of_sheen(bn_dot(bsdf->normal, bsdf->out), values->sheen_roughness);
    bsdf->sheen = bn_scale(values->sheen_color, share / bn_max(whole, 1));
    bsdf->sheen_roughness = values->sheen_roughness;
    bn_vec3 albedo = bn_scale(bsdf->sheen, whole);
    bsdf->glossy_albedo = bn_add(bsdf->glossy_albedo, albedo);
    bsdf->chances[BN_LOBE_SHEEN] = bn_mean(albedo);
    return bn_max(share - bn_max_component(albedo), 0);
}

/* The colour of what glass reflects, over the reflectance of its strongest channel. */
static bn_vec3 reflection_tint(bn_glass glass, bn_vec3 specular_color, float cosine) {
    if (specular_color.x == specular_color.y && specular_color.y == specular_color.z)
        return bn_splat(1);
    float most = bn_glass_reflectance(&glass, cosine);
    float channels[3] = {specular_color.x, specular_color.y, specular_color.z};
    for (int i = 0; i < 3; i++) {
        glass.head_on = channels[i];
        channels[i] = bn_glass_reflectance(&glass, cosine);
    }
    return bn_ratio(bn_v3(channels[0], channels[1], channels[2]), bn_splat(most));
}

static void add_solid_glass(bn_bsdf *bsdf, const bn_material_values *values, float share,
                            const bn_boundary *boundary, bn_ggx_albedo ggx) {
    bsdf->glass = (bn_glass){boundary->eta, bsdf->base.alpha, values->specular,
                             bn_max_component(values->specular_color)};
    float cosine = boundary->unbent ? boundary->cosine : bn_dot(bsdf->normal, bsdf->out);
    float reflected = boundary->eta == 1 ? 0 : bn_glass_reflectance(&bsdf->glass, cosine);
    bsdf->glass_reflection =
        bn_scale(reflection_tint(bsdf->glass, values->specular_color, cosine), share);
    /* Light crosses two boundaries, and is to take the colour once. */
    bn_vec3 tint = bn_v3(sqrtf(values->color.x), sqrtf(values->color.y), sqrtf(values->color.z));
    bsdf->glass_transmission = bn_scale(tint, share);
    if (!boundary->unbent) {
        bn_vec3 albedo = bn_mix(bsdf->glass_transmission, bsdf->glass_reflection, reflected);
        bsdf->glossy_albedo = bn_add(bsdf->glossy_albedo, albedo);
        bsdf->chances[BN_LOBE_GLASS] = share;
        return;
    }
    float passed = (1 - reflected) * boundary->escaping;
    bsdf->clear = bn_add_scaled(bsdf->clear, bsdf->glass_transmission, passed);
    bsdf->openness += share * passed;
    bn_vec3 mirror = bn_scale(bsdf->glass_reflection, (1 - passed) / (ggx.head_on + ggx.grazing));
    bsdf->base.f0 = bn_add(bsdf->base.f0, mirror);
    bsdf->base.f90 = bn_add(bsdf->base.f90, mirror);
}

static void add_thin_glass(bn_bsdf *bsdf, const bn_material_values *values, float share,
                           bool unbent, bn_ggx_albedo ggx) {
    bn_vec3 through = bn_scale(values->color, share);
    if (unbent || bsdf->base.alpha == 0) {
        bsdf->clear = bn_add(bsdf->clear, through);
        bsdf->openness += share;
        return;
    }
    bn_vec3 tint = bn_scale(through, 1 / (ggx.head_on + ggx.grazing));
    bsdf->frost =
        (bn_opaque){.f0 = tint, .f90 = tint, .alpha = bsdf->base.alpha, .gloss_chance = 1};
    bsdf->glossy_albedo = bn_add(bsdf->glossy_albedo, through);
    bsdf->chances[BN_LOBE_FROST] = bn_mean(through);
}

static void add_diffuse(bn_bsdf *bsdf, const bn_material_values *values, float share) {
    bsdf->base.diffuse = bn_scale(values->color, share * (1 - values->translucency));
    if (values->translucency == 0) return;
    bsdf->translucent = bn_scale(values->translucent_color, share * values->translucency);
    bsdf->glossy_albedo = bn_add(bsdf->glossy_albedo, bsdf->translucent);
    bsdf->chances[BN_LOBE_TRANSLUCENT] = bn_mean(bsdf->translucent);
}

static void add_base(bn_bsdf *bsdf, const bn_material_values *values, float share,
                     const bn_boundary *boundary) {
    bn_opaque *base = &bsdf->base;
    *base = (bn_opaque){.alpha = bn_ggx_alpha(values->roughness)};
    bn_ggx_albedo ggx = bn_albedo_of_ggx(bn_dot(bsdf->normal, bsdf->out), values->roughness);
    float metal = share * values->metallic, dielectric = share - metal;
    float glass = dielectric * values->transmission, paint = dielectric - glass;
    if (metal > 0) add_reflection(base, metal, values->color, 1, ggx);

    float f0 = bn_square((values->ior - 1) / (values->ior + 1));
    bn_vec3 tinted = bn_lowest(bn_scale(values->specular_color, f0), bn_splat(1));
    float f90 = values->specular * bn_min(100 * f0, 1); /* An index of 1 reflects nothing. */
    bn_vec3 reflected = add_reflection(base, values->solid ? paint : dielectric,
                                       bn_scale(tinted, values->specular), f90, ggx);
    float entering = bn_max(1 - bn_max_component(reflected), 0);
    add_diffuse(bsdf, values, paint * entering);
    if (glass > 0 && values->solid) add_solid_glass(bsdf, values, glass, boundary, ggx);
    if (glass > 0 && !values->solid)
        add_thin_glass(bsdf, values, glass * entering, boundary->unbent, ggx);

    bn_vec3 gloss = bn_add_scaled(bn_scale(base->f0, ggx.head_on), base->f90, ggx.grazing);
    bsdf->glossy_albedo = bn_add(bsdf->glossy_albedo, gloss);
    bsdf->chances[BN_LOBE_BASE] = bn_mean(gloss) + bn_mean(base->diffuse);
    base->gloss_chance = bn_mean(gloss) / bn_max(bsdf->chances[BN_LOBE_BASE], 1e-20f);
}

void bn_bsdf_make(bn_bsdf *bsdf, const bn_material_values *values, bn_vec3 out,
                  const bn_boundary *boundary) {
    bsdf->normal = turn_towards(values->normal, out);
    bsdf->out = out;
    bsdf->glossy_albedo = bn_splat(0);
    bsdf->openness = 1 - values->alpha;
    bsdf->clear = bn_splat(bsdf->openness);
    for (int i = 0; i < BN_LOBE_COUNT; i++) bsdf->chances[i] = 0;

    float share = values->alpha;
    if (values->coat > 0) share = add_coat(bsdf, values, share);
    if (!bn_is_black(values->sheen_color)) share = add_sheen(bsdf, values, share);
    add_base(bsdf, values, share, boundary);

    float others = 0;
    for (int i = BN_LOBE_BASE + 1; i < BN_LOBE_COUNT; i++) others += bsdf->chances[i];
    bsdf->layered = others > 0;
    if (!bsdf->layered) return;
    float total = others + bsdf->chances[BN_LOBE_BASE];
    for (int i = 0; i < BN_LOBE_COUNT; i++) bsdf->chances[i] /= total;
}

void bn_bsdf_make_matte(bn_bsdf *bsdf, bn_vec3 albedo, bn_vec3 normal) {
    bsdf->normal = normal;
    bsdf->out = normal; /* Lambert looks the same from everywhere, and this is surely above it. */
    bsdf->base = (bn_opaque){.diffuse = albedo, .alpha = 1};
    bsdf->glossy_albedo = bsdf->clear = bn_splat(0);
    bsdf->openness = 0;
    bsdf->layered = false;
}
