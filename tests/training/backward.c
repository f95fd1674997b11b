#include "tests/training/backward.h"

#include <string.h>

#include "shared/base/memory.h"
#include "shared/simd/simd.h"
#include "tests/training/backward_kernels.h"

enum { WEIGHTS = sizeof(bn_network) / sizeof(float) };

/* A vector of partial sums for each weight of the network. */
static _Thread_local float lane_sums[WEIGHTS][BN_MAX_LANES] __attribute__((aligned(64)));

/* Clears all but the `overwritten` rows. */
static void shape_like(bn_row_buffer *buffer, const bn_row_buffer *model, size_t width,
                       bn_rows overwritten) {
    bn_row_buffer_reshape(buffer, model->width, 0, model->rows, model->planes);
    for (uint32_t y = overwritten.end; y < overwritten.first + model->rows.end; y++)
        for (size_t plane = 0; plane < model->planes; plane++)
            memset(bn_row_at(bn_tile_row(buffer, (int32_t)y), plane, 0), 0, width * sizeof(float));
}

void bn_backward_clear(const bn_backward *work) {
    const bn_tile_buffers *values = work->tile->buffers;
    bn_tile_buffers *of = work->of;
    size_t width = bn_tile_width(work->tile);
    const bn_rows none = {0},
                  own = {work->tile->area.y, work->tile->area.y + work->tile->area.height};
    shape_like(&of->coarser, &values->coarser, width, none);
    shape_like(&of->controls, &values->controls, width, none);
    of->level.rows.end = of->yardsticks.rows.end =
        1; /* Unused, but bn_tile_stage_rows looks them up. */
    for (size_t i = 0; i <= bn_level_stages(work->tile->level); i++)
        shape_like(&of->estimates[i], &values->estimates[i], width, none);
    for (size_t i = 0; i <= BN_BLOCKS; i++)
        shape_like(&of->hidden[i], &values->hidden[i], width, own);
    for (size_t i = 0; i < BN_BLOCKS; i++)
        shape_like(&of->blurred[i], &values->blurred[i], width, own);
    bn_row_buffer_reshape(&of->features, values->features.width, 0, (bn_rows){0, 1}, BN_HIDDEN);
}

/* The kernels stride across a row's planes, which the processor cannot foresee. */
static void fetch(const bn_backward *work, const bn_row_buffer *buffer, int32_t y) {
    bn_row row = bn_tile_row(buffer, y);
    for (size_t plane = 0, width = bn_tile_width(work->tile); plane < buffer->planes; plane++)
        for (size_t x = 0; x < width; x += BN_MAX_LANES)
            __builtin_prefetch(bn_row_at(row, plane, 0) + x, 0, 2);
}

static float *sums_for(const bn_backward *work, const float *weights) {
    return lane_sums[weights - (const float *)bn_tile_network(work->tile)];
}

static int32_t top_of(const bn_backward *work) { return (int32_t)work->tile->area.y; }
static int32_t bottom_of(const bn_backward *work) {
    return top_of(work) + (int32_t)work->tile->area.height;
}

static void stages_backward(const bn_backward *work) {
    const bn_tile_work *tile = work->tile;
    bn_tile_work gradients = *tile;
    gradients.buffers = work->of;
    for (bn_stage stage = bn_level_stages(tile->level); stage-- > 0;) {
        int32_t lead = bn_estimate_lead(tile->level, stage + 1);
        for (int32_t y = top_of(work) - lead; y < bottom_of(work) + lead; y++) {
            bn_borrow_rows rows = bn_tile_stage_rows(tile, stage, y),
                           of = bn_tile_stage_rows(&gradients, stage, y);
            int32_t newest = y + (int32_t)BN_STAGE_STEPS[stage];
            fetch(work, &tile->buffers->estimates[stage], newest);
            fetch(work, &work->of->estimates[stage], newest);
            fetch(work, &tile->buffers->controls, newest);
            fetch(work, &work->of->controls, newest);
            fetch(work, &tile->buffers->level, newest);
            fetch(work, &tile->buffers->estimates[stage + 1], y);
            fetch(work, &work->of->estimates[stage + 1], y);
            bn_borrow_backward(&rows, stage, bn_tile_row(&tile->buffers->estimates[stage + 1], y),
                               bn_tile_row(&work->of->estimates[stage + 1], y), &of);
        }
    }
    for (int32_t lead = bn_estimate_lead(tile->level, 0), y = top_of(work) - lead;
         y < bottom_of(work) + lead; y++) {
        bn_borrow_rows rows = bn_tile_stage_rows(tile, 0, y),
                       of = bn_tile_stage_rows(&gradients, 0, y);
        bn_borrow_begin_backward(&rows, tile->buffers->controls.planes, &of);
    }
}

/* The layer that takes gradients from the outputs of `layer` to its inputs. */
static bn_layer_mix transposed(const bn_layer_mix *layer,
                               float weights[BN_CONTROL_PLANES + 1][BN_HIDDEN]) {
    for (size_t input = 0; input < BN_HIDDEN; input++)
        for (size_t output = 0; output <= layer->outputs; output++)
            weights[output][input] =
                output < layer->outputs ? layer->weights[input * layer->weight_stride + output] : 0;
    return (bn_layer_mix){weights[0], layer->outputs, BN_HIDDEN, BN_HIDDEN};
}

static void last_layer_backward(const bn_backward *work) {
    const bn_tile_buffers *values = work->tile->buffers;
    size_t width = bn_tile_width(work->tile);
    float weights[BN_CONTROL_PLANES + 1][BN_HIDDEN];
    bn_layer_mix layer = {bn_tile_network(work->tile)->last[0], BN_HIDDEN, values->controls.planes,
                          BN_CONTROL_PLANES};
    bn_layer_mix back = transposed(&layer, weights);
    for (int32_t lead = bn_hidden_lead(work->tile->level, BN_BLOCKS), y = top_of(work) - lead;
         y < bottom_of(work) + lead; y++) {
        bn_row gradient = bn_tile_row(&work->of->controls, y);
        bn_mix_weights_backward(&layer, bn_tile_row(&values->hidden[BN_BLOCKS], y), gradient, width,
                                sums_for(work, layer.weights));
        bn_network_mix(&back, gradient, width, bn_tile_row(&work->of->hidden[BN_BLOCKS], y));
    }
}

static void block_backward(const bn_backward *work, uint32_t block) {
    const bn_tile_buffers *values = work->tile->buffers, *of = work->of;
    const bn_network *network = bn_tile_network(work->tile);
    const size_t width = bn_tile_width(work->tile);
    const int32_t step = (int32_t)bn_block_step(block),
                  lead = bn_hidden_lead(work->tile->level, block + 1);
    bn_row spare = bn_tile_row(&of->features, 0);
    float weights[BN_CONTROL_PLANES + 1][BN_HIDDEN], flipped[BN_HIDDEN][BN_BLUR_TAPS];
    bn_layer_mix layer = {network->blocks[block].mix[0], BN_HIDDEN, BN_HIDDEN, BN_HIDDEN};
    bn_layer_mix back = transposed(&layer, weights);
    for (int32_t y = top_of(work) - lead; y < bottom_of(work) + lead; y++) {
        bn_row in[3], blurred = bn_tile_row(&of->blurred[block], y);
        for (int32_t i = 0; i < 3; i++)
            in[i] = bn_tile_row(&values->hidden[block], y + (i - 1) * step);
        bn_rectify_backward(bn_tile_row(&values->hidden[block + 1], y), in[1],
                            bn_tile_row(&of->hidden[block + 1], y), width, spare);
        fetch(work, &values->blurred[block], y);
        bn_mix_weights_backward(&layer, bn_tile_row(&values->blurred[block], y), spare, width,
                                sums_for(work, layer.weights));
        bn_network_mix(&back, spare, width, blurred);
        bn_blur_weights_backward(in, (size_t)step, blurred, width,
                                 sums_for(work, network->blocks[block].blur[0]));
    }
    for (size_t channel = 0; channel < BN_HIDDEN; channel++)
        for (size_t i = 0; i < BN_BLUR_TAPS; i++)
            flipped[channel][i] = network->blocks[block].blur[channel][BN_BLUR_TAPS - 1 - i];
    for (int32_t y = top_of(work) - lead - step; y < bottom_of(work) + lead + step; y++) {
        bn_row in[3], to = bn_tile_row(&of->hidden[block], y);
        for (int32_t i = 0; i < 3; i++)
            in[i] = bn_tile_row(&of->blurred[block], y + (i - 1) * step);
        bn_network_blur(flipped, in, (size_t)step, width, to);
        bn_add_planes(bn_tile_row(&of->hidden[block + 1], y), BN_HIDDEN, width, to);
    }
}

static void first_layer_backward(const bn_backward *work) {
    const bn_tile_buffers *values = work->tile->buffers;
    const size_t width = bn_tile_width(work->tile);
    bn_row spare = bn_tile_row(&work->of->features, 0);
    bn_layer_mix layer = {bn_tile_network(work->tile)->first[0], BN_FEATURES, BN_HIDDEN, BN_HIDDEN};
    for (int32_t lead = bn_hidden_lead(work->tile->level, 0), y = top_of(work) - lead;
         y < bottom_of(work) + lead; y++) {
        bn_rectify_backward(bn_tile_row(&values->hidden[0], y), NULL,
                            bn_tile_row(&work->of->hidden[0], y), width, spare);
        fetch(work, &values->features, y);
        bn_mix_weights_backward(&layer, bn_tile_row(&values->features, y), spare, width,
                                sums_for(work, layer.weights));
    }
}

void bn_backward_run(const bn_backward *work) {
    memset(lane_sums, 0, sizeof lane_sums);
    stages_backward(work);
    last_layer_backward(work);
    for (uint32_t block = BN_BLOCKS; block-- > 0;) block_backward(work, block);
    first_layer_backward(work);
    for (size_t i = 0; i < WEIGHTS; i++)
        for (size_t lane = 0; lane < BN_MAX_LANES; lane++)
            ((float *)work->weights)[i] += lane_sums[i][lane];
}
