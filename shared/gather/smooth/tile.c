#include "shared/gather/smooth/tile.h"

#include <string.h>

#include "shared/base/memory.h"
#include "shared/simd/simd.h"

enum { ROW_BIAS = 64 }; /* Makes the rows above the picture positive. */

int32_t bn_estimate_lead(uint32_t level, bn_stage stage) {
    uint32_t lead = 0;
    for (; stage < bn_level_stages(level); stage++) lead += BN_STAGE_STEPS[stage];
    return (int32_t)lead;
}

int32_t bn_hidden_lead(uint32_t level, uint32_t layer) {
    int32_t lead = bn_estimate_lead(level, 0);
    for (uint32_t block = layer; block < BN_BLOCKS; block++) lead += (int32_t)bn_block_step(block);
    return lead;
}

bn_row bn_tile_row(const bn_row_buffer *buffer, int32_t y) {
    return bn_row_buffer_row(buffer, (uint32_t)(y + ROW_BIAS) % buffer->rows.end);
}

static void keep_rows(const bn_tile_work *work, bn_row_buffer *buffer, uint32_t rows,
                      uint32_t planes) {
    if (work->keeps_all) rows = work->area.height + 2 * bn_tile_halo(work->level) + 8;
    bn_row_buffer_reshape(buffer, BN_TILE_STRIDE, 0, (bn_rows){0, rows}, planes);
}

static uint32_t level_planes(uint32_t level) {
    return level == 0 ? BN_FINEST_LEVEL_PLANES : BN_LEVEL_PLANES;
}
static uint32_t control_planes(uint32_t level) {
    return level == 0 ? BN_FINEST_CONTROL_PLANES : BN_CONTROL_PLANES;
}

static void shape_buffers(const bn_tile_work *work) {
    bn_tile_buffers *b = work->buffers;
    bn_stage stages = bn_level_stages(work->level);
    uint32_t lead = (uint32_t)bn_hidden_lead(work->level, 0),
             behind = BN_STAGE_STEPS[stages - 1] + 1;
    uint32_t controls_lead = (uint32_t)bn_estimate_lead(work->level, 0);
    keep_rows(work, &b->level, lead + behind, level_planes(work->level));
    keep_rows(work, &b->coarser, (lead - controls_lead) / 2 + 4, BN_COARSER_PLANES);
    keep_rows(work, &b->features, 1, BN_FEATURES);
    keep_rows(work, &b->yardsticks, lead - controls_lead + 1, BN_YARDSTICK_PLANES);
    keep_rows(work, &b->controls, controls_lead + behind, control_planes(work->level));
    for (uint32_t block = 0; block < BN_BLOCKS; block++) {
        keep_rows(work, &b->hidden[block], 2 * bn_block_step(block) + 1, BN_HIDDEN);
        keep_rows(work, &b->blurred[block], 1, BN_HIDDEN);
    }
    keep_rows(work, &b->hidden[BN_BLOCKS], 1, BN_HIDDEN);
    for (bn_stage stage = 0; stage <= stages; stage++)
        keep_rows(work, &b->estimates[stage], stage < stages ? 2 * BN_STAGE_STEPS[stage] + 1 : 1,
                  BN_ESTIMATE_PLANES);
}

static void clear_pixels(bn_row row, uint32_t planes, size_t first, size_t end) {
    for (uint32_t plane = 0; first < end && plane < planes; plane++)
        memset(bn_row_at(row, plane, 0) + first, 0, (end - first) * sizeof(float));
}

static bn_plane_row with_stride(bn_row row) { return (bn_plane_row){row, BN_TILE_STRIDE}; }

static void copy_pixels(bn_plane_row from, uint32_t planes, size_t count, bn_plane_row to) {
    for (uint32_t plane = 0; plane < planes; plane++)
        memcpy(to.data + plane * to.stride, from.data + plane * from.stride, count * sizeof(float));
}

/* Loads `width` pixels of the level from `left`, as far as the picture has them. */
static void load_level_row(const bn_tile_work *work, int32_t left, size_t width, int32_t y) {
    const bn_film *film = work->pyramid->run->film;
    bn_row row = bn_tile_row(&work->buffers->level, y);
    uint32_t planes = level_planes(work->level);
    if ((uint32_t)y >= bn_level_length(film->height, work->level)) {
        clear_pixels(row, planes, 0, width);
        return;
    }
    uint32_t first = left < 0 ? 0 : (uint32_t)left, end = (uint32_t)(left + (int32_t)width);
    if (end > bn_level_length(film->width, work->level))
        end = bn_level_length(film->width, work->level);
    bn_row inside = bn_row_at(row, 0, (int32_t)first - left);
    if (work->level == 0)
        bn_pyramid_load(work->pyramid->run, (uint32_t)y, first, end, inside);
    else
        copy_pixels(bn_row_buffer_planes(&work->pyramid->levels[work->level], (uint32_t)y, first),
                    planes, end - first, with_stride(inside));
    clear_pixels(row, planes, 0, (size_t)((int32_t)first - left));
    clear_pixels(row, planes, (size_t)((int32_t)end - left), width);
}

static int32_t left_of(const bn_tile_work *work) {
    return (int32_t)work->area.x - (int32_t)bn_tile_halo(work->level);
}

/* `y` is a row of the level above. */
static void load_coarser_row(const bn_tile_work *work, int32_t y) {
    const bn_row_buffer *level = &work->pyramid->levels[work->level + 1];
    const bn_row_buffer *estimate = &work->pyramid->estimates[work->level + 1];
    bn_row row = bn_tile_row(&work->buffers->coarser, y);
    if ((uint32_t)y >= level->rows.end)
        clear_pixels(row, BN_COARSER_PLANES, 0, bn_tile_width(work));
    else
        bn_borrow_spread(bn_row_buffer_planes(level, (uint32_t)y, left_of(work) / 2),
                         bn_row_buffer_planes(estimate, (uint32_t)y, left_of(work) / 2),
                         bn_tile_width(work), row);
}

bn_borrow_rows bn_tile_stage_rows(const bn_tile_work *work, bn_stage stage, int32_t y) {
    const bn_tile_buffers *b = work->buffers;
    const bn_filter_run *run = work->pyramid->run;
    bn_borrow_rows rows = {
        .width = bn_tile_width(work),
        .y = (uint32_t)(y + ROW_BIAS),
        .coarser = {bn_tile_row(&b->coarser, (y - 1) >> 1), bn_tile_row(&b->coarser, (y + 1) >> 1)},
        .yardsticks = bn_tile_row(&b->yardsticks, y),
        .per_distance = 1 / (bn_square(run->settings.distance) + 1e-20f),
        .per_chord = work->pyramid->per_chord,
        .counts_sets = run->out.samples,
    };
    for (int32_t i = 0; i < 3; i++) {
        int32_t row = y + (i - 1) * (int32_t)BN_STAGE_STEPS[stage];
        rows.level[i] = bn_tile_row(&b->level, row);
        rows.controls[i] = bn_tile_row(&b->controls, row);
        rows.estimates[i] = bn_tile_row(&b->estimates[stage], row);
    }
    return rows;
}

static void run_first_layer(const bn_tile_work *work, int32_t y) {
    const bn_tile_buffers *b = work->buffers;
    load_level_row(work, left_of(work), bn_tile_width(work), y);
    if (y & 1) load_coarser_row(work, (y + 1) >> 1);
    bn_borrow_rows rows = bn_tile_stage_rows(work, BN_STAGE_COARSER, y);
    bn_row features = bn_tile_row(&b->features, y);
    bn_network_features(&rows, features);
    bn_layer_mix layer = {bn_tile_network(work)->first[0], BN_FEATURES, BN_HIDDEN, BN_HIDDEN, true};
    bn_network_mix(&layer, features, rows.width, bn_tile_row(&b->hidden[0], y));
}

static void run_block(const bn_tile_work *work, uint32_t block, int32_t y) {
    const bn_tile_buffers *b = work->buffers;
    const bn_network *network = bn_tile_network(work);
    int32_t step = (int32_t)bn_block_step(block);
    bn_row in[3], blurred = bn_tile_row(&b->blurred[block], y);
    for (int32_t i = 0; i < 3; i++) in[i] = bn_tile_row(&b->hidden[block], y + (i - 1) * step);
    bn_network_blur(network->blocks[block].blur, in, (size_t)step, bn_tile_width(work), blurred);
    bn_layer_mix layer = {
        network->blocks[block].mix[0], BN_HIDDEN, BN_HIDDEN, BN_HIDDEN, true, in[1]};
    bn_network_mix(&layer, blurred, bn_tile_width(work), bn_tile_row(&b->hidden[block + 1], y));
}

static void run_last_layer(const bn_tile_work *work, int32_t y) {
    bn_borrow_rows rows = bn_tile_stage_rows(work, BN_STAGE_ADJACENT, y);
    bn_layer_mix layer = {bn_tile_network(work)->last[0], BN_HIDDEN, control_planes(work->level),
                          BN_CONTROL_PLANES};
    bn_network_mix(&layer, bn_tile_row(&work->buffers->hidden[BN_BLOCKS], y), rows.width,
                   rows.controls[1]);
    bn_borrow_begin(&rows, layer.outputs, work->pyramid->stages[work->level], rows.estimates[1]);
}

static void store_row(const bn_tile_work *work, int32_t y) {
    const bn_tile_buffers *b = work->buffers;
    const bn_filter_run *run = work->pyramid->run;
    uint32_t halo = bn_tile_halo(work->level);
    bn_row estimate =
        bn_row_at(bn_tile_row(&b->estimates[bn_level_stages(work->level)], y), 0, halo);
    if (work->level == 0) {
        bn_borrow_finish(run, bn_row_at(bn_tile_row(&b->level, y), 0, halo),
                         bn_row_at(bn_tile_row(&b->controls, y), 0, halo), estimate,
                         (size_t)y * run->film->width + work->area.x, work->area.width);
        return;
    }
    bn_plane_row to =
        bn_row_buffer_planes(&work->pyramid->estimates[work->level], (uint32_t)y, work->area.x);
    copy_pixels(with_stride(estimate), BN_ESTIMATE_PLANES, work->area.width, to);
}

void bn_tile_gather(const bn_tile_work *work) {
    const uint32_t level = work->level;
    const int32_t top = (int32_t)work->area.y, bottom = top + (int32_t)work->area.height;
    const int32_t first_lead = bn_hidden_lead(level, 0);
    shape_buffers(work);
    load_coarser_row(work, (top - first_lead - 1) >> 1);
    load_coarser_row(work, (top - first_lead + 1) >> 1);
    /* `y` is the row that is finished, and each step works its lead further down. */
    for (int32_t y = top - 2 * first_lead; y < bottom && !bn_cancelled(work->pyramid->run->cancel);
         y++) {
        run_first_layer(work, y + first_lead);
        for (uint32_t block = 0; block < BN_BLOCKS; block++) {
            int32_t lead = bn_hidden_lead(level, block + 1);
            if (y + 2 * lead >= top) run_block(work, block, y + lead);
        }
        if (y + 2 * bn_estimate_lead(level, 0) >= top)
            run_last_layer(work, y + bn_estimate_lead(level, 0));
        for (bn_stage stage = 0; stage < bn_level_stages(level); stage++) {
            int32_t lead = bn_estimate_lead(level, stage + 1);
            if (y + 2 * lead < top) break;
            bn_borrow_rows rows = bn_tile_stage_rows(work, stage, y + lead);
            bn_borrow(&rows, stage, bn_tile_row(&work->buffers->estimates[stage + 1], y + lead));
        }
        if (y >= top) store_row(work, y);
    }
}

void bn_tile_halve(const bn_tile_work *work) {
    const bn_tile area = work->area;
    const bn_row_buffer *level = &work->buffers->level;
    size_t count = bn_level_length(area.width, 1), width = 2 * bn_lanes_padded((uint32_t)count);
    bn_row_buffer_reshape(&work->buffers->level, BN_TILE_STRIDE, 0, (bn_rows){0, 2},
                          BN_FINEST_LEVEL_PLANES);
    for (int32_t y = (int32_t)area.y; y < (int32_t)(area.y + area.height); y += 2) {
        load_level_row(work, (int32_t)area.x, width, y);
        load_level_row(work, (int32_t)area.x, width, y + 1);
        bn_plane_row to =
            bn_row_buffer_planes(&work->pyramid->levels[1], (uint32_t)y / 2, area.x / 2);
        bn_pyramid_halve(with_stride(bn_tile_row(level, y)), with_stride(bn_tile_row(level, y + 1)),
                         count, to);
    }
}

void bn_tile_buffers_free(bn_tile_buffers *b) {
    bn_row_buffer_free(&b->level);
    bn_row_buffer_free(&b->coarser);
    bn_row_buffer_free(&b->features);
    bn_row_buffer_free(&b->yardsticks);
    bn_row_buffer_free(&b->controls);
    for (size_t i = 0; i < BN_COUNT(b->hidden); i++) bn_row_buffer_free(&b->hidden[i]);
    for (size_t i = 0; i < BN_COUNT(b->blurred); i++) bn_row_buffer_free(&b->blurred[i]);
    for (size_t i = 0; i < BN_COUNT(b->estimates); i++) bn_row_buffer_free(&b->estimates[i]);
}
