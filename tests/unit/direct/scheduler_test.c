/* The scheduler, with simulated executors and a simulated clock. */
#include <stdlib.h>

#include "services/direct/schedule/scheduler.h"
#include "shared/base/memory.h"
#include "shared/base/rng.h"
#include "tests/unit/check.h"

static const double LINK_BYTES_PER_S = 87e6, TICK_S = 0.005;

/* An executor, and how it really behaves. It traces its leases one after the other. */
typedef struct {
    bn_executor executor;
    bool present;
    double rate, delay_s, free_s;
    uint64_t ids[BN_LEASES_PER_WORKER];
    double back_s[BN_LEASES_PER_WORKER];
} tracer;

typedef struct {
    bn_scheduler scheduler;
    bn_pass_queue queue;
    tracer *tracers; /* The first is the direct process. */
    size_t count;
    uint64_t leases;
    double now_s, bytes;
    uint8_t *seen; /* How often each half of each sample of each pixel was pooled. May be NULL. */
} simulation;

static void join(simulation *f, size_t index, double rate, double delay_s) {
    tracer *t = &f->tracers[index];
    *t = (tracer){.present = true, .rate = rate, .delay_s = delay_s};
    bn_scheduler_join(&f->scheduler, &t->executor, index > 0, (uint32_t)ceil(rate / 1e6));
}

static simulation simulation_make(bn_pass_plan plan, uint32_t samples, size_t count) {
    bn_share *share = bn_alloc(1, sizeof *share);
    *share = bn_share_make();
    plan.link_bytes_per_s = LINK_BYTES_PER_S;
    return (simulation){.queue = bn_pass_queue_make(
                            plan, (bn_pass_target){samples, INFINITY, .watched = true}, share),
                        .tracers = bn_alloc(count, sizeof(tracer)),
                        .count = count};
}

static void simulation_free(simulation *f) {
    free(f->queue.share);
    bn_pass_queue_free(&f->queue);
    bn_scheduler_free(&f->scheduler);
    free(f->tracers);
    free(f->seen);
}

static uint8_t *seen_at(const simulation *f, uint32_t half, uint32_t sample, size_t pixel) {
    size_t pixels = (size_t)f->queue.plan.width * f->queue.plan.height;
    return &f->seen[(sample * BN_HALF_COUNT + half) * pixels + pixel];
}

static void pool(simulation *f, const tracer *t, const bn_job *job) {
    assert_true(bn_job_floats(job) * sizeof(float) <= BN_MAX_SUMS_BYTES);
    if (f->queue.plan.strict)
        assert_int_equal(job->halves, t->executor.is_worker ? BN_INDIRECT_HALF : BN_DIRECT_HALF);
    if (t->executor.is_worker) f->bytes += (double)(bn_job_floats(job) * sizeof(float));
    for (size_t i = 0; f->seen && i < bn_job_paths(job); i++) {
        size_t x = job->tile.x + i % job->tile.width,
               y = job->tile.y + i / job->tile.width % job->tile.height;
        uint32_t sample = job->first_sample + (uint32_t)(i / bn_tile_pixels(job->tile));
        for (uint32_t half = 0; half < BN_HALF_COUNT; half++)
            *seen_at(f, half, sample, y * job->width + x) += job->halves >> half & 1;
    }
}

static void tend(simulation *f, tracer *t, size_t slot) {
    bn_lease *lease = bn_executor_find(&t->executor, t->ids[slot]);
    if (lease && f->now_s >= t->back_s[slot]) {
        if (lease->queue) pool(f, t, &lease->queued.job);
        double traced_s = (double)bn_job_paths(&lease->queued.job) / t->rate;
        bn_scheduler_finish(&f->scheduler, &t->executor, lease,
                            (bn_timing){traced_s, f->now_s - lease->dealt_s - t->delay_s},
                            f->now_s);
    }
    if (bn_executor_find(&t->executor, t->ids[slot])) return;
    const bn_lease *dealt =
        bn_scheduler_deal(&f->scheduler, &t->executor, &f->queue, ++f->leases, f->now_s);
    if (!dealt) return;
    t->ids[slot] = dealt->id;
    t->free_s = fmax(t->free_s, f->now_s + t->delay_s / 2) +
                (double)bn_job_paths(&dealt->queued.job) / t->rate;
    t->back_s[slot] = t->free_s + t->delay_s / 2;
}

static void tick(simulation *f) {
    f->now_s += TICK_S;
    assert_true(f->now_s < 3600);
    bn_scheduler_expire(&f->scheduler, f->now_s);
    for (size_t slot = 0; slot < BN_LEASES_PER_WORKER; slot++)
        for (size_t i = 0; i < f->count; i++)
            if (f->tracers[i].present) tend(f, &f->tracers[i], slot);
}

static double finish(simulation *f) {
    while (!bn_pass_queue_is_complete(&f->queue)) tick(f);
    return f->now_s;
}

static void meddle(simulation *f, bn_rng *rng) {
    size_t index = 1 + bn_rng_below(rng, (uint32_t)f->count - 1),
           slot = bn_rng_below(rng, BN_LEASES_PER_WORKER);
    tracer *t = &f->tracers[index];
    bn_lease *lease = t->present ? bn_executor_find(&t->executor, t->ids[slot]) : NULL;
    switch (bn_rng_below(rng, 40)) {
    case 0:
        if (t->present) bn_scheduler_leave(&f->scheduler, &t->executor);
        t->present = false;
        break;
    case 1:
    case 2:
        if (!t->present) join(f, index, 1e4 + 1e5 * bn_rng_float(rng), 0.1 * bn_rng_float(rng));
        break;
    case 3:
        if (lease) bn_scheduler_give_back(&f->scheduler, &t->executor, lease, 0);
        break;
    case 4: t->back_s[slot] += 2; break;       /* It stalls. */
    case 5: t->back_s[slot] = INFINITY; break; /* Its result is lost. */
    default: break;
    }
}

static void assert_pooled_once(const simulation *f, uint32_t half, uint32_t samples) {
    for (uint32_t sample = 0; sample < samples; sample++)
        for (size_t pixel = 0; pixel < (size_t)f->queue.plan.width * f->queue.plan.height; pixel++)
            if (*seen_at(f, half, sample, pixel) != 1)
                fail_msg("sample %u of pixel %zu counts %d times", sample, pixel,
                         *seen_at(f, half, sample, pixel));
}

static void test_every_sample_counts_once_in_random_histories(void **state) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        bn_rng rng = bn_rng_seed(seed);
        bn_pass_plan plan = {1 + bn_rng_below(&rng, 70), 1 + bn_rng_below(&rng, 50),
                             .strict = seed % 2};
        uint32_t samples = 1 + bn_rng_below(&rng, 40);
        simulation f = simulation_make(plan, samples / 2 + 1, 2 + bn_rng_below(&rng, 6));
        f.seen = bn_alloc((size_t)plan.width * plan.height * samples, BN_HALF_COUNT);
        join(&f, 0, 2e4, 0);
        for (int round = 0; round < 2;
             round++, f.queue.target.samples = samples) /* The target rises. */
            while (!bn_pass_queue_is_complete(&f.queue)) {
                uint32_t before = bn_pass_queue_samples(&f.queue, BN_HALF_INDIRECT);
                meddle(&f, &rng);
                tick(&f);
                uint32_t after = bn_pass_queue_samples(&f.queue, BN_HALF_INDIRECT);
                if (after != before) assert_pooled_once(&f, BN_HALF_INDIRECT, after);
            }
        for (uint32_t half = 0; half < BN_HALF_COUNT; half++) assert_pooled_once(&f, half, samples);
        assert_near(bn_pass_queue_progress(&f.queue), 1, 0);
        simulation_free(&f);
    }
}

static double seconds_with(double rate, double delay_s) {
    simulation f = simulation_make((bn_pass_plan){1280, 720}, 64, 6);
    for (size_t i = 0; i < 5; i++) join(&f, i, 4e6, 0);
    if (rate > 0) {
        join(&f, 5, 4e6, delay_s);
        f.tracers[5].rate = rate;
    }
    double seconds = finish(&f);
    simulation_free(&f);
    return seconds;
}

static void test_a_slow_or_distant_worker_delays_nobody(void **state) {
    double without = seconds_with(0, 0);
    assert_true(seconds_with(4e5, 0) < 1.05 * without);
    assert_true(seconds_with(1, 0) < 1.05 * without);
    assert_true(seconds_with(4e6, 0.1) < 1.1 * seconds_with(4e6, 0));
}

static void test_hundreds_of_workers_stay_busy_within_the_link(void **state) {
    enum { WORKERS = 256, SAMPLES = 4096 };
    const double rate = 4e6;
    simulation f = simulation_make((bn_pass_plan){1920, 1080}, SAMPLES, WORKERS + 1);
    for (size_t i = 1; i <= WORKERS; i++) join(&f, i, rate, 0.001);
    double seconds = finish(&f);
    assert_true(1920.0 * 1080 * SAMPLES / seconds > 0.95 * WORKERS * rate);
    assert_true(f.bytes / seconds < 125e6);
    simulation_free(&f);
}

static void test_the_last_pass_is_as_deep_as_the_link_requires(void **state) {
    enum { LINK_DEPTH = 40, PIXEL_BYTES = 96 };
    const double rate = LINK_DEPTH * LINK_BYTES_PER_S / PIXEL_BYTES;
    for (uint32_t samples = LINK_DEPTH; samples < 5 * LINK_DEPTH; samples++) {
        simulation f = simulation_make((bn_pass_plan){64, 64}, samples, 1);
        for (bn_queued_job queued; bn_pass_queue_take(
                 &f.queue, 0, (bn_pace){.taker = rate, .all = rate, .workers = rate}, 0, &queued);)
            assert_true(queued.job.samples >= LINK_DEPTH);
        assert_int_equal(bn_pass_queue_samples_begun(&f.queue), samples);
        simulation_free(&f);
    }
}

static void test_a_deadline_ends_with_equal_samples_everywhere(void **state) {
    simulation f = simulation_make((bn_pass_plan){60, 40}, 1000, 3);
    f.seen = bn_alloc(60 * 40 * 1000, BN_HALF_COUNT);
    f.queue.target.deadline_s = 5;
    f.queue.target.open_ended = true;
    for (size_t i = 0; i < 3; i++) join(&f, i, 5e4, 0);
    assert_near(finish(&f), 5, 0.25);
    uint32_t samples = bn_pass_queue_samples(&f.queue, BN_HALF_INDIRECT);
    assert_near(samples, 5 * 3 * 5e4 / (60 * 40), 30);
    assert_pooled_once(&f, BN_HALF_INDIRECT, samples);
    simulation_free(&f);
}

static void test_quiet_cells_are_skipped(void **state) {
    const bool quiet[] = {true, false, true, false, false, true};
    simulation f = simulation_make((bn_pass_plan){40, 20}, 3, 1);
    f.seen = bn_alloc(40 * 20 * 3, BN_HALF_COUNT);
    f.queue.target.quiet = quiet;
    join(&f, 0, 1e6, 0);
    finish(&f);
    for (size_t pixel = 0; pixel < 40 * 20; pixel++)
        assert_int_equal(*seen_at(&f, 0, 2, pixel),
                         !quiet[pixel / 40 / BN_CELL_SIDE * 3 + pixel % 40 / BN_CELL_SIDE]);
    simulation_free(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_sample_counts_once_in_random_histories),
        cmocka_unit_test(test_a_slow_or_distant_worker_delays_nobody),
        cmocka_unit_test(test_hundreds_of_workers_stay_busy_within_the_link),
        cmocka_unit_test(test_the_last_pass_is_as_deep_as_the_link_requires),
        cmocka_unit_test(test_a_deadline_ends_with_equal_samples_everywhere),
        cmocka_unit_test(test_quiet_cells_are_skipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
