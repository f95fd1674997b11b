#include "shared/base/color.h"

static float lobe(float nm, float centre, float width_below, float width_above) {
    return expf(-0.5f * bn_square((nm - centre) / (nm < centre ? width_below : width_above)));
}

/* The CIE 1931 observer, in the fit of Wyman, Sloan and Shirley (2013). */
static bn_vec3 observer(float nm) {
    return bn_v3(1.056f * lobe(nm, 599.8f, 37.9f, 31.0f) + 0.362f * lobe(nm, 442.0f, 16.0f, 26.7f) -
                     0.065f * lobe(nm, 501.1f, 20.4f, 26.2f),
                 0.821f * lobe(nm, 568.8f, 46.9f, 40.5f) + 0.286f * lobe(nm, 530.9f, 16.3f, 31.1f),
                 1.217f * lobe(nm, 437.0f, 11.8f, 36.0f) + 0.681f * lobe(nm, 459.0f, 26.0f, 13.8f));
}

bn_vec3 bn_rgb_from_kelvin(float kelvin) {
    const float second_radiation_constant_um_k = 14387.77f;
    bn_vec3 xyz = {0};
    for (int nm = 380; nm <= 780; nm += 5) {
        float um = (float)nm / 1000;
        float planck = powf(um, -5) / expm1f(second_radiation_constant_um_k / (um * kelvin));
        xyz = bn_add_scaled(xyz, observer((float)nm), planck);
    }
    bn_vec3 rgb = bn_rgb_from_xyz(xyz);
    rgb = bn_v3(bn_max(rgb.x, 0), bn_max(rgb.y, 0), bn_max(rgb.z, 0));
    return bn_scale(rgb, 1 / bn_luminance(rgb));
}
