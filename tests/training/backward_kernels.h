/* backward_kernels.h: the kernels of borrow.h and network.h in reverse, each for a row. They add to
 * the gradients of their inputs, which have the same layout. */
#pragma once

#include "shared/gather/smooth/network.h"

void bn_borrow_backward(const bn_borrow_rows *rows, bn_stage stage, bn_row out, bn_row out_gradient,
                        const bn_borrow_rows *gradients);
/* Leaves in controls[1] of the gradients that of the network's outputs. */
void bn_borrow_begin_backward(const bn_borrow_rows *rows, size_t planes,
                              const bn_borrow_rows *gradients);

/* Zeroes the gradient where `out`, less `skip` (may be NULL), was cut off. */
void bn_rectify_backward(bn_row out, bn_row skip, bn_row gradient, size_t width, bn_row masked);
/* `sums` has a vector of BN_MAX_LANES floats for each weight, in the layer's order. */
void bn_mix_weights_backward(const bn_layer_mix *layer, bn_row in, bn_row out_gradient,
                             size_t width, float *sums);
void bn_blur_weights_backward(const bn_row in[3], size_t step, bn_row out_gradient, size_t width,
                              float *sums);
void bn_add_planes(bn_row from, size_t planes, size_t width, bn_row to);
