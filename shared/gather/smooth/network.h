/* network.h: the small convolutional network that decides how readily each pixel borrows.
 * It never makes a colour: those are always weighted means of samples. One layer mixes a pixel's
 * features into hidden channels; each block blurs every channel by a 3 x 3 kernel of its own, mixes
 * them and adds the result; and a last layer gives the controls of borrow.h. */
#pragma once

#include "shared/gather/smooth/borrow.h"
#include "shared/simd/simd.h"

enum {
    BN_FEATURES = 30,
    BN_HIDDEN = 24,
    BN_BLOCKS = 2,
    BN_NETWORKS = 3, /* For level 0, for level 1, and for all coarser ones. */
    BN_BLUR_TAPS = 9,
    BN_LAYER_STEP = 3 * BN_MAX_LANES, /* Rows are a multiple of this long. */
};

/* How many pixels apart the taps of a block's blur are. */
static inline uint32_t bn_block_step(uint32_t block) { return block + 1; }

/* A mixing layer's weights are a row for each input, and then a row of biases. */
typedef struct {
    float first[BN_FEATURES + 1][BN_HIDDEN];
    struct {
        float blur[BN_HIDDEN][BN_BLUR_TAPS];
        float mix[BN_HIDDEN + 1][BN_HIDDEN];
    } blocks[BN_BLOCKS];
    float last[BN_HIDDEN + 1][BN_CONTROL_PLANES];
} bn_network;

/* As `make train` left them. */
extern const bn_network bn_trained_networks[BN_NETWORKS];

typedef struct {
    const float *weights;
    size_t inputs, outputs;
    size_t weight_stride; /* From one input's row to the next. */
    bool rectified;       /* Negative outputs become 0. */
    const float *skip;    /* Planes that are then added; or NULL. */
} bn_layer_mix;

/* What the network is told about a row. Every feature is a ratio, so neither the exposure nor the
 * scene's unit matters. */
void bn_network_features(const bn_borrow_rows *rows, bn_row out);
void bn_network_mix(const bn_layer_mix *layer, bn_row in, size_t width, bn_row out);
void bn_network_blur(const float kernels[BN_HIDDEN][BN_BLUR_TAPS], const bn_row in[3], size_t step,
                     size_t width, bn_row out);
