/* From linear light to sRGB bytes. */
#include "shared/display/tone_map.h"
#include "shared/simd/lanes.h"

/* An S on a logarithmic axis, x^1.25 / (x^1.25 + k), with the k that leaves 0.18 where it is. */
BN_INLINE floats film_response(floats x) {
    floats raised = x * root(root(x));
    return raised / (raised + 0.5341f);
}

/* As in an emulsion, each layer sees a little of the others' light, so that a pure colour too
 * burns out to white. The saturation that this costs in the middle tones is then put back. */
BN_INLINE triples filmic(triples c) {
    const float crosstalk = 0.08f;
    c = blended(c, grey((c.x + c.y + c.z) * (1.0f / 3)), all(crosstalk));
    c = (triples){film_response(c.x), film_response(c.y), film_response(c.z)};
    return blended(c, grey((c.x + c.y + c.z) * (1.0f / 3)), all(-crosstalk / 4));
}

/* Khronos PBR Neutral: takes away the 4% that any surface reflects, and compresses only peaks. */
BN_INLINE triples neutral(triples c) {
    const float reflection = 0.04f, knee = 0.8f - reflection, desaturation = 0.15f;
    floats least = at_most(lesser(c.x, lesser(c.y, c.z)), 2 * reflection);
    c = minus(c, grey(least - squared(least) * (1 / (4 * reflection))));
    floats peak = at_least(greater(c.x, greater(c.y, c.z)), knee);
    floats new_peak = 1 - (1 - knee) * (1 - knee) / (peak + (1 - 2 * knee));
    floats whiteness = 1 - 1 / (desaturation * (peak - new_peak) + 1);
    return blended(scaled(c, new_peak / peak), grey(new_peak), whiteness);
}

/* The power law is a polynomial in the fourth root, good to a fiftieth of a step. */
BN_INLINE ints srgb_byte(floats linear) {
    floats t = root(root(linear));
    floats curve =
        (((0.08210284f * t - 0.3360718f) * t + 1.12190793f) * t + 0.19691086f) * t - 0.06477329f;
    return truncated(pick(linear > 0.0031308f, curve, linear * 12.92f) * 255 + 0.5f);
}

/* A sum over the curve's spans, of how far the luminance reaches into each. Hues stay. */
BN_INLINE triples recovered(triples c, const bn_highlight_curve *curve, const float *slopes) {
    floats from = luminance(c), to = all(curve->to[0]);
    ints above = from > curve->from[0];
    if (!any(above)) return c;
    for (size_t i = 0; i < BN_HIGHLIGHT_KNOTS; i++) {
        floats reached = i + 1 < BN_HIGHLIGHT_KNOTS ? at_most(from, curve->from[i + 1]) : from;
        to += at_least(reached - curve->from[i], 0) * slopes[i];
    }
    return scaled(c, pick(above, to / at_least(from, curve->from[0]), all(1)));
}

BN_INLINE void find_slopes(const bn_highlight_curve *curve, float slopes[BN_HIGHLIGHT_KNOTS]) {
    const size_t last = BN_HIGHLIGHT_KNOTS - 1;
    for (size_t i = 0; i < last; i++)
        slopes[i] = (curve->to[i + 1] - curve->to[i]) / (curve->from[i + 1] - curve->from[i]);
    slopes[last] = curve->to[last] / curve->from[last];
}

BN_VECTOR_TASK(bn_tone_map_row, bn_tone_params, params, y, params->out->width) {
    const bn_tone_params tone = *params;
    const triples gain = {all(tone.gain.x), all(tone.gain.y), all(tone.gain.z)};
    const int32_t opaque = ~0xffffff;
    size_t first = y * tone.out->width;
    float slopes[BN_HIGHLIGHT_KNOTS] = {0};
    if (tone.highlights.active) find_slopes(&tone.highlights, slopes);
    FOR_LANES(x, tone.out->width) {
        triples c = clamped(times(load_planes(tone.light->rgb, first + x), gain), 0, 1e9f);
        if (tone.highlights.active) c = recovered(c, &tone.highlights, slopes);
        if (tone.curve == BN__DISPLAY__TONE_MAP__FILMIC) c = filmic(c);
        if (tone.curve == BN__DISPLAY__TONE_MAP__NEUTRAL) c = neutral(c);
        c = clamped(c, 0, 1);
        ints rgbx = srgb_byte(c.x) | srgb_byte(c.y) << 8 | srgb_byte(c.z) << 16 | opaque;
        memcpy(tone.out->rgbx + 4 * (first + x), &rgbx, sizeof rgbx);
    }
}
