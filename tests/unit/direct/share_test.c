/* Fair shares among workspaces, with simulated workers and a simulated clock. */
#include <stdlib.h>

#include "services/direct/schedule/progress.h"
#include "shared/base/limits.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/base/rng.h"
#include "tests/unit/check.h"

enum { MOST_PICTURES = 32, MOST_WORKERS = 256, ENDLESS = BN_MAX_SAMPLES };
static const double TICK_S = 0.002;

typedef struct {
    bn_share share;
    bn_pass_queue queue;
    bool open, dragged; /* A dragged one begins a new draft as soon as the last is done. */
    double cost;        /* Of its paths, in truth. */
    double thread_s;    /* That it has really had. */
    uint32_t drafts;
} picture;

typedef struct {
    bn_executor executor;
    double rate, free_s;
    struct {
        picture *of;
        double traced_s, back_s;
    } held[BN_LEASES_PER_WORKER];
} worker;

typedef struct {
    bn_scheduler scheduler;
    picture pictures[MOST_PICTURES];
    worker workers[MOST_WORKERS];
    size_t worker_count;
    uint64_t leases;
    double now_s;
} simulation;

static simulation *simulate(size_t workers, bn_rng *rng) {
    simulation *s = bn_alloc(1, sizeof *s);
    for (; s->worker_count < workers; s->worker_count++) {
        worker *w = &s->workers[s->worker_count];
        uint32_t threads = 1 + bn_rng_below(rng, 8);
        w->rate = threads * (3e5 + 4e5 * bn_rng_float(rng));
        bn_scheduler_join(&s->scheduler, &w->executor, true, threads);
    }
    for (size_t i = 0; i < MOST_PICTURES; i++) s->pictures[i].share = bn_share_make();
    return s;
}

static void close_picture(simulation *s, picture *p) {
    if (!p->open) return;
    bn_scheduler_void(&s->scheduler, &p->queue);
    bn_pass_queue_free(&p->queue);
    p->open = false;
}

static void end(simulation *s) {
    for (size_t i = 0; i < MOST_PICTURES; i++) close_picture(s, &s->pictures[i]);
    bn_scheduler_free(&s->scheduler);
    free(s);
}

static void begin(simulation *s, picture *p, uint32_t samples) {
    close_picture(s, p);
    bn_pass_plan plan = {1280, 720, .draft = p->dragged, .strict = false, .link_bytes_per_s = 87e6};
    bn_pass_target target = {samples, INFINITY, .watched = true, .longest_job_s = 0.04};
    p->queue = bn_pass_queue_make(plan, target, &p->share);
    p->open = true;
}

static picture *watched(simulation *s, size_t index, double weight, double cost) {
    picture *p = &s->pictures[index];
    p->share.weight = weight;
    p->share.watched = true;
    p->cost = cost;
    begin(s, p, p->dragged ? 1 : ENDLESS);
    return p;
}

static picture *still(simulation *s, size_t index, double weight, uint32_t samples) {
    picture *p = &s->pictures[index];
    p->share.weight = weight;
    p->share.queued = true;
    p->share.rank = index;
    p->cost = 1;
    begin(s, p, samples);
    return p;
}

static void take_results(simulation *s, worker *w) {
    for (size_t slot = 0; slot < BN_LEASES_PER_WORKER; slot++) {
        bn_lease *lease = &w->executor.leases[slot];
        if (!lease->id || s->now_s < w->held[slot].back_s) continue;
        w->held[slot].of->thread_s += w->held[slot].traced_s * w->executor.threads;
        bn_timing timing = {w->held[slot].traced_s, s->now_s - lease->dealt_s};
        bn_scheduler_finish(&s->scheduler, &w->executor, lease, timing, s->now_s);
    }
}

static void deal(simulation *s, worker *w, bn_pass_queue **queues, size_t count) {
    if (bn_executor_load(&w->executor) == BN_LEASES_PER_WORKER) return;
    bn_scheduler_order(queues, count, BN_WORKER_THREADS);
    for (size_t i = 0; i < count; i++) {
        const bn_lease *lease =
            bn_scheduler_deal(&s->scheduler, &w->executor, queues[i], ++s->leases, s->now_s);
        if (!lease) continue;
        size_t slot = (size_t)(lease - w->executor.leases);
        picture *p = w->held[slot].of = (picture *)queues[i]->share;
        w->held[slot].traced_s = (double)bn_job_paths(&lease->queued.job) * p->cost / w->rate;
        w->held[slot].back_s = w->free_s = fmax(w->free_s, s->now_s) + w->held[slot].traced_s;
        return;
    }
}

static void tick(simulation *s) {
    s->now_s += TICK_S;
    for (size_t i = 0; i < s->worker_count; i++) take_results(s, &s->workers[i]);
    bn_pass_queue *queues[MOST_PICTURES];
    size_t count = 0;
    for (picture *p = s->pictures; p < s->pictures + MOST_PICTURES; p++) {
        if (p->open && p->dragged && bn_pass_queue_is_complete(&p->queue)) {
            p->drafts++;
            begin(s, p, 1);
        }
        if (p->open && !bn_pass_queue_is_complete(&p->queue)) queues[count++] = &p->queue;
    }
    bn_scheduler_weigh(&s->scheduler, queues, count);
    for (size_t i = 0; i < s->worker_count; i++) deal(s, &s->workers[i], queues, count);
}

/* Returns the thread-seconds that the workers had to give, and counts each picture's anew. */
static double run_for(simulation *s, double seconds) {
    for (size_t i = 0; i < MOST_PICTURES; i++) s->pictures[i].thread_s = 0;
    for (double end_s = s->now_s + seconds; s->now_s < end_s;) tick(s);
    return seconds * s->scheduler.clocks[BN_WORKER_THREADS].threads;
}

/* Pictures come, go and change their requests; their scenes differ tenfold in cost. */
static void test_time_follows_the_requests_in_random_histories(void **state) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        bn_rng rng = bn_rng_seed(seed);
        simulation *s = simulate(1 + bn_rng_below(&rng, 8), &rng);
        for (int phase = 0; phase < 5; phase++) {
            for (uint32_t changes = 1 + bn_rng_below(&rng, 3); changes > 0; changes--) {
                size_t index = bn_rng_below(&rng, 6);
                if (index > 0 && bn_rng_below(&rng, 3) == 0)
                    close_picture(s, &s->pictures[index]);
                else
                    watched(s, index, 1 + bn_rng_below(&rng, 4), pow(10, bn_rng_float(&rng) - 0.5));
            }
            double supply_s = run_for(s, 20), weights = 0;
            for (size_t i = 0; i < 6; i++)
                weights += s->pictures[i].open ? s->pictures[i].share.weight : 0;
            for (const picture *p = s->pictures; p < s->pictures + 6; p++)
                assert_near(p->thread_s / supply_s, p->open ? p->share.weight / weights : 0, 0.03);
        }
        end(s);
    }
}

static void test_a_camera_that_never_rests_takes_at_most_its_share(void **state) {
    for (uint64_t seed = 0; seed < 8; seed++) {
        bn_rng rng = bn_rng_seed(seed);
        simulation *s = simulate(1 + bn_rng_below(&rng, 4), &rng);
        s->pictures[0].dragged = true;
        const picture *dragged = watched(s, 0, 1, 1), *resting = watched(s, 1, 1, 1);
        double supply_s = run_for(s, 20);
        assert_true(resting->thread_s > 0.98 * dragged->thread_s);
        assert_true(resting->thread_s + dragged->thread_s > 0.85 * supply_s);
        end(s);
    }
}

static void test_a_draft_goes_first_within_its_share(void **state) {
    bn_rng rng = bn_rng_seed(1);
    simulation *s = simulate(4, &rng);
    picture *resting = watched(s, 0, 4, 1);
    run_for(s, 5);
    s->pictures[1].dragged = true;
    bn_pass_queue *queues[] = {&resting->queue, &watched(s, 1, 1, 1)->queue};
    bn_scheduler_weigh(&s->scheduler, queues, 2);
    bn_scheduler_order(queues, 2, BN_WORKER_THREADS);
    assert_true(queues[0]->plan.draft);
    end(s);
}

static void test_a_still_gives_way_to_a_watched_picture_but_never_starves(void **state) {
    bn_rng rng = bn_rng_seed(1);
    simulation *s = simulate(4, &rng);
    picture *live = watched(s, 0, 1, 1), *queued = still(s, 1, 100, ENDLESS);
    double supply_s = run_for(s, 20);
    assert_near(queued->thread_s / supply_s, 1.0 / 9, 0.02);
    close_picture(s, live);
    supply_s = run_for(s, 10);
    assert_true(queued->thread_s > 0.97 * supply_s);
    end(s);
}

static void test_stills_end_in_order_and_leave_no_worker_idle(void **state) {
    bn_rng rng = bn_rng_seed(1);
    simulation *s = simulate(8, &rng);
    picture *first = still(s, 0, 1, 64), *second = still(s, 1, 9, 64);
    still(s, 2, 1, ENDLESS);
    while (!bn_pass_queue_is_complete(&first->queue)) tick(s);
    assert_true(bn_pass_queue_progress(&second->queue) < 0.05);
    while (!bn_pass_queue_is_complete(&second->queue)) tick(s);
    double traced_s = first->thread_s + second->thread_s + s->pictures[2].thread_s;
    assert_true(traced_s > 0.97 * s->now_s * s->scheduler.clocks[BN_WORKER_THREADS].threads);
    end(s);
}

static void test_many_pictures_keep_many_workers_busy(void **state) {
    bn_rng rng = bn_rng_seed(1);
    simulation *s = simulate(MOST_WORKERS, &rng);
    for (size_t i = 0; i < MOST_PICTURES; i++) watched(s, i, 8, 1 + (double)(i % 4));
    run_for(s, 1);
    double supply_s = run_for(s, 3);
    for (size_t i = 0; i < MOST_PICTURES; i++)
        assert_near(s->pictures[i].thread_s / supply_s * MOST_PICTURES, 1, 0.1);
    end(s);
}

static void count_job(uint8_t *seen, const bn_pass_plan *plan, const bn_job *job) {
    for (size_t i = 0; i < bn_job_paths(job); i++) {
        size_t x = job->tile.x + i % job->tile.width,
               y = job->tile.y - plan->top + i / job->tile.width % job->tile.height;
        size_t sample = job->first_sample + i / bn_tile_pixels(job->tile);
        seen[(sample * plan->height + y) * plan->width + x]++;
    }
}

/* Now and then a new process goes on from the queue's progress, with jobs out and out of order. */
static void test_each_sample_counts_once_across_checkpoints(void **state) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        bn_rng rng = bn_rng_seed(seed);
        bn_pass_plan plan = {1 + bn_rng_below(&rng, 90), 1 + bn_rng_below(&rng, 70),
                             .top = 64 * bn_rng_below(&rng, 2), .link_bytes_per_s = 1e12};
        bn_pass_target target = {1 + bn_rng_below(&rng, 90), INFINITY, .watched = seed % 2,
                                 .longest_job_s = 0.002};
        size_t paths = (size_t)plan.width * plan.height * target.samples;
        uint8_t *seen = bn_alloc(paths, 1);
        simulation *s = simulate(3, &rng);
        picture *p = s->pictures;
        p->queue = bn_pass_queue_make(plan, target, &p->share);
        p->open = true;
        while (!bn_pass_queue_is_complete(&p->queue)) {
            bn_executor *executor = &s->workers[bn_rng_below(&rng, 3)].executor;
            bn_lease *lease = &executor->leases[bn_rng_below(&rng, BN_LEASES_PER_WORKER)];
            s->now_s += 0.01;
            if (lease->queue) count_job(seen, &plan, &lease->queued.job);
            if (lease->id)
                bn_scheduler_finish(&s->scheduler, executor, lease, (bn_timing){0}, s->now_s);
            bn_scheduler_deal(&s->scheduler, executor, &p->queue, ++s->leases, s->now_s);
            if (bn_rng_below(&rng, 10) > 0) continue;
            Bn__Checkpoint *checkpoint = bn_progress_of(&s->scheduler, &p->queue);
            uint32_t finished = bn_pass_queue_samples(&p->queue, BN_HALF_INDIRECT);
            bn_scheduler_void(&s->scheduler, &p->queue);
            bn_pass_queue_free(&p->queue);
            p->queue = bn_pass_queue_make(plan, target, &p->share);
            assert_true(bn_progress_fits(checkpoint, &plan));
            bn_progress_resume(&p->queue, checkpoint);
            assert_int_equal(bn_pass_queue_samples(&p->queue, BN_HALF_INDIRECT), finished);
            bn_message_free(checkpoint);
        }
        for (size_t i = 0; i < paths; i++) assert_int_equal(seen[i], 1);
        assert_near(bn_pass_queue_progress(&p->queue), 1, 0);
        free(seen);
        end(s);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_time_follows_the_requests_in_random_histories),
        cmocka_unit_test(test_a_camera_that_never_rests_takes_at_most_its_share),
        cmocka_unit_test(test_a_draft_goes_first_within_its_share),
        cmocka_unit_test(test_a_still_gives_way_to_a_watched_picture_but_never_starves),
        cmocka_unit_test(test_stills_end_in_order_and_leave_no_worker_idle),
        cmocka_unit_test(test_many_pictures_keep_many_workers_busy),
        cmocka_unit_test(test_each_sample_counts_once_across_checkpoints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
