/* pass_queue.h: which samples of one picture have been dealt out, and which have come back.
 * Samples go out in passes. A pass gives every pixel the same range of sample numbers, and is cut
 * into jobs along rows of cells, each as large as its taker can trace in a moment. So a deep pass
 * has small tiles, and sends few bytes for its paths.
 * It knows no socket and no clock. */
#pragma once

#include "services/direct/schedule/share.h"

enum { BN_CELL_SIDE = 16 }; /* Jobs are whole cells high, and a pass may skip a cell. */

#define BN_USUAL_JOB_S 0.15

typedef struct {
    uint32_t width, height;
    uint32_t top, rows_below; /* Of the picture, when this is only a band of it. */
    uint32_t groups;
    uint32_t first_sample;
    uint32_t sparsity;
    bn_vec2 jitter;
    bool preview;
    bool draft;  /* One sample, wanted at once. */
    bool strict; /* The direct half is for the direct process alone, and the other for workers. */
    double link_bytes_per_s; /* What workers' results may add up to. */
} bn_pass_plan;

/* These may change at any time. */
typedef struct {
    uint32_t samples;
    double deadline_s;    /* No pass begins that would end later. INFINITY is none. */
    bool watched;         /* Passes stay short, so that the whole picture clears evenly. */
    bool open_ended;      /* It may stop before `samples`. */
    double longest_job_s; /* 0 for the usual length. */
    const bool *quiet;    /* For each cell, row by row, whether passes skip it. May be NULL. */
} bn_pass_target;

/* Paths a second. */
typedef struct {
    double taker, all, workers;
} bn_pace;

typedef struct {
    bn_job job;
    uint32_t series, pass;
} bn_queued_job;

typedef struct {
    uint32_t end;         /* Samples that a pixel has after it. */
    uint32_t outstanding; /* Jobs, and one more while it is being cut. */
} bn_pass;

/* The passes of the halves that are traced together. */
typedef struct {
    uint32_t halves;
    bn_pass *passes;
    size_t pass_count, pass_capacity, finished_passes;
    uint32_t begun, depth; /* The end of the last pass, and its samples. */
    uint32_t x, y;         /* Where it is cut next. */
    bn_queued_job *returned;
    size_t returned_count, returned_capacity;
    uint64_t done_paths; /* Skipped ones too. */
    bool out_of_time;
} bn_pass_series;

typedef struct {
    bn_pass_plan plan;
    bn_pass_target target;
    bn_share *share;
    bn_pass_series series[BN_HALF_COUNT]; /* Unless strict, the first has both halves. */
} bn_pass_queue;

bn_pass_queue bn_pass_queue_make(bn_pass_plan plan, bn_pass_target target, bn_share *share);
void bn_pass_queue_free(bn_pass_queue *queue);

static inline uint32_t bn_pass_plan_series(const bn_pass_plan *plan) {
    return plan->strict ? 2 : 1;
}
/* The series that the direct process, or a worker, takes from. */
uint32_t bn_pass_queue_series_for(const bn_pass_queue *queue, bool is_worker);
/* The tile is in the whole picture's coordinates. */
bn_job bn_pass_queue_job(const bn_pass_queue *queue, uint32_t series, bn_tile tile,
                         uint32_t first_sample, uint32_t samples);
/* False if there is nothing to deal now. Each job must come to one of the next two. */
bool bn_pass_queue_take(bn_pass_queue *queue, uint32_t series, bn_pace pace, double now_s,
                        bn_queued_job *out);
void bn_pass_queue_finish(bn_pass_queue *queue, const bn_queued_job *queued);
void bn_pass_queue_give_back(bn_pass_queue *queue, const bn_queued_job *queued);

/* What every pixel has of a half, unless it was skipped as quiet. */
uint32_t bn_pass_queue_samples(const bn_pass_queue *queue, bn_half half);
uint32_t bn_pass_queue_samples_begun(const bn_pass_queue *queue);
bool bn_pass_queue_is_complete(const bn_pass_queue *queue);
/* From 0 to 1, of the target's samples. */
double bn_pass_queue_progress(const bn_pass_queue *queue);

static inline uint32_t bn_cells_along(uint32_t pixels) {
    return (pixels + BN_CELL_SIDE - 1) / BN_CELL_SIDE;
}
