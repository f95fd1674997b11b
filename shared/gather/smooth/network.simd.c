#include "shared/gather/smooth/network.h"
#include "shared/gather/smooth/light_lanes.h"

/* So many sums stay in registers. */
enum { VECTORS = 3, OUTPUTS = LANES == 16 ? 6 : 3 };

_Static_assert(BN_HIDDEN % 6 == 0 && BN_CONTROL_PLANES % 6 == 0 &&
                   BN_FINEST_CONTROL_PLANES % 6 == 0,
               "outputs are computed six at a time");

BN_INLINE void mix_some(const bn_layer_mix *layer, bn_row in, size_t x, size_t first, bn_row out) {
    const float *weights = layer->weights + first;
    floats sums[OUTPUTS][VECTORS];
    UNROLLED for (size_t o = 0; o < OUTPUTS; o++) UNROLLED for (size_t v = 0; v < VECTORS; v++)
        sums[o][v] = all(weights[layer->inputs * layer->weight_stride + o]);
    for (size_t i = 0; i < layer->inputs; i++, weights += layer->weight_stride)
        UNROLLED for (size_t o = 0; o < OUTPUTS; o++) UNROLLED for (size_t v = 0; v < VECTORS; v++)
            sums[o][v] += weights[o] * get(in, i, x + v * LANES);
    UNROLLED for (size_t o = 0; o < OUTPUTS; o++) UNROLLED for (size_t v = 0; v < VECTORS; v++) {
        size_t at = (first + o) * BN_TILE_STRIDE + x + v * LANES;
        floats value = layer->rectified ? at_least(sums[o][v], 0) : sums[o][v];
        store(out + at, layer->skip ? value + load(layer->skip + at) : value);
    }
}

BN_VECTOR_KERNEL(void, bn_network_mix,
                 (const bn_layer_mix *layer, bn_row in, size_t width, bn_row out),
                 (layer, in, width, out), BN_MAX_LANES) {
    const bn_layer_mix own = *layer;
    for (size_t x = 0; x < width; x += VECTORS * LANES)
        for (size_t first = 0; first < own.outputs; first += OUTPUTS)
            mix_some(&own, in, x, first, out);
}

BN_VECTOR_KERNEL(void, bn_network_blur,
                 (const float kernels[BN_HIDDEN][BN_BLUR_TAPS], const bn_row in[3], size_t step,
                  size_t width, bn_row out),
                 (kernels, in, step, width, out), BN_MAX_LANES) {
    bn_row rows[3] = {in[0], in[1], in[2]};
    for (size_t channel = 0; channel < BN_HIDDEN; channel++) {
        floats kernel[BN_BLUR_TAPS];
        UNROLLED for (size_t tap = 0; tap < BN_BLUR_TAPS; tap++) kernel[tap] =
            all(kernels[channel][tap]);
        for (size_t x = 0; x < width; x += LANES) {
            floats sums[3];
            UNROLLED for (size_t row = 0; row < 3; row++) {
                const float *at = bn_row_at(rows[row], channel, 0) + x;
                sums[row] = kernel[3 * row] * load(at - step) + kernel[3 * row + 1] * load(at) +
                            kernel[3 * row + 2] * load(at + step);
            }
            put(out, channel, x, sums[0] + sums[1] + sums[2]);
        }
    }
}
