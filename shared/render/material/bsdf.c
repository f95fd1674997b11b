#include "shared/render/material/bsdf.h"

static void add_response(bn_response *sum, bn_response lobe, float chance) {
    sum->diffuse = bn_add(sum->diffuse, lobe.diffuse);
    sum->glossy = bn_add(sum->glossy, lobe.glossy);
    sum->pdf += chance * lobe.pdf;
}

static bn_frame frame_of(const bn_bsdf *bsdf, bn_lobe lobe) {
    return bn_frame_around(lobe == BN_LOBE_COAT ? bsdf->coat_normal : bsdf->normal);
}

static bn_vec3 glass_color(const bn_bsdf *bsdf, bn_vec3 in) {
    return in.z > 0 ? bsdf->glass_reflection : bsdf->glass_transmission;
}

static bn_response evaluate_lobe(const bn_bsdf *bsdf, bn_lobe lobe, bn_vec3 direction) {
    bn_frame frame = frame_of(bsdf, lobe);
    bn_vec3 out = bn_into_frame(frame, bsdf->out), in = bn_into_frame(frame, direction);
    switch (lobe) {
    case BN_LOBE_FROST: return bn_opaque_evaluate(&bsdf->frost, out, bn_flip_z(in));
    case BN_LOBE_COAT: return bn_opaque_evaluate(&bsdf->coat, out, in);
    case BN_LOBE_GLASS: {
        float pdf = bn_glass_pdf(&bsdf->glass, out, in);
        return (bn_response){.glossy = bn_scale(glass_color(bsdf, in), pdf), .pdf = pdf};
    }
    case BN_LOBE_TRANSLUCENT: {
        float lambert = bn_max(-in.z, 0) * (1 / BN_PI);
        return (bn_response){.glossy = bn_scale(bsdf->translucent, lambert), .pdf = lambert};
    }
    case BN_LOBE_SHEEN:
        if (in.z <= 0) return (bn_response){0};
        return (bn_response){
            .glossy = bn_scale(bsdf->sheen, bn_sheen_lobe(out, in, bsdf->sheen_roughness)),
            .pdf = 1 / (2 * BN_PI)};
    default: return bn_opaque_evaluate(&bsdf->base, out, in);
    }
}

bn_response bn_bsdf_evaluate(const bn_bsdf *bsdf, bn_vec3 in) {
    if (!bsdf->layered) return evaluate_lobe(bsdf, BN_LOBE_BASE, in);
    bn_response sum = {0};
    for (bn_lobe lobe = 0; lobe < BN_LOBE_COUNT; lobe++)
        if (bsdf->chances[lobe] > 0)
            add_response(&sum, evaluate_lobe(bsdf, lobe, in), bsdf->chances[lobe]);
    return sum;
}

/* In the lobe's frame. The weights need only be right for a sharp lobe, or for the base. */
static bn_bounce sample_in_frame(const bn_bsdf *bsdf, bn_lobe lobe, bn_vec3 out, bn_vec2 u,
                                 float choice) {
    switch (lobe) {
    case BN_LOBE_FROST: {
        bn_bounce bounce = bn_opaque_sample(&bsdf->frost, out, u);
        bounce.in = bn_flip_z(bounce.in);
        return bounce;
    }
    case BN_LOBE_COAT: return bn_opaque_sample(&bsdf->coat, out, u);
    case BN_LOBE_GLASS: {
        bn_vec3 in = bn_glass_sample(&bsdf->glass, out, u, choice);
        return (bn_bounce){
            .in = in, .glossy = glass_color(bsdf, in), .pdf = bn_glass_pdf(&bsdf->glass, out, in)};
    }
    case BN_LOBE_TRANSLUCENT: {
        bn_vec3 in = bn_sample_cosine(u);
        return (bn_bounce){.in = bn_flip_z(in), .pdf = in.z * (1 / BN_PI)};
    }
    case BN_LOBE_SHEEN: return (bn_bounce){.in = bn_direction_at(u.x, u.y), .pdf = 1 / (2 * BN_PI)};
    default: return bn_opaque_sample(&bsdf->base, out, u);
    }
}

static bn_bounce sample_lobe(const bn_bsdf *bsdf, bn_lobe lobe, bn_vec2 u, float choice) {
    bn_frame frame = frame_of(bsdf, lobe);
    bn_bounce bounce = sample_in_frame(bsdf, lobe, bn_into_frame(frame, bsdf->out), u, choice);
    bounce.in = bn_out_of_frame(frame, bounce.in);
    return bounce;
}

/* Leaves what remains of *choice. */
static bn_lobe choose_lobe(const bn_bsdf *bsdf, float *choice) {
    bn_lobe chosen = BN_LOBE_BASE;
    float start = 0, end = 0;
    for (bn_lobe lobe = 0; lobe < BN_LOBE_COUNT && end <= *choice; lobe++) {
        if (bsdf->chances[lobe] == 0) continue;
        chosen = lobe;
        start = end;
        end += bsdf->chances[lobe];
    }
    *choice = bn_reuse_number(*choice, start, bsdf->chances[chosen]);
    return chosen;
}

bn_bounce bn_bsdf_sample(const bn_bsdf *bsdf, bn_vec2 u, float choice) {
    if (!bsdf->layered) return sample_lobe(bsdf, BN_LOBE_BASE, u, choice);
    bn_lobe lobe = choose_lobe(bsdf, &choice);
    bn_bounce bounce = sample_lobe(bsdf, lobe, u, choice);
    if (bounce.pdf > 0) return bn_bounce_towards(bounce.in, bn_bsdf_evaluate(bsdf, bounce.in));
    bounce.glossy = bn_scale(bounce.glossy, 1 / bsdf->chances[lobe]);
    return bounce;
}
