/* What direct and the workers do with a message: the input is tried as each kind. */
#include <stdlib.h>

#include "services/direct/workers/intake.h"
#include "shared/base/message.h"
#include "shared/wire/spec.h"
#include "tests/fuzz/fuzz.h"

/* From a worker that holds lease 1, of a picture of one pixel. */
static void deliver(const Bn__Delivery *delivery) {
    bn_direct_context context = {.config.max_workers = 1};
    bn_worker_server server = {.list = {&context}};
    bn_key challenge = bn_worker_list_challenge(&server.list, 1);
    bn_key proof = bn_work_proof(challenge.bytes, BN_KEY_BYTES);
    Bn__Join join = {.proof = {BN_KEY_BYTES, proof.bytes}, .name = "fuzz"};
    bn_worker *worker = bn_worker_list_admit(&server.list, &join, 1, 0, &(bn_error){0});
    worker->session = 1;
    bn_worker_set_scenes(worker, &(uint64_t){1}, 1);
    bn_share share = bn_share_make();
    bn_pass_plan plan = {1, 1, .draft = delivery->protocol == 2, .link_bytes_per_s = 1e9};
    bn_accumulation accumulation = {
        .queue = bn_pass_queue_make(plan, (bn_pass_target){1, INFINITY}, &share),
        .film = bn_film_create(1, 1),
        .noises = &(float){0}};
    bn_scheduler_deal(&context.scheduler, &worker->executor, &accumulation.queue, 1, 0);

    bn_intake_take_delivery(&server, delivery, 0.1);
    for (size_t plane = 0; plane < BN_PLANE_COUNT; plane++)
        if (!isfinite(accumulation.film->sums[plane][0])) abort();
    if (accumulation.film->counts[0][0] != bn_pass_queue_is_complete(&accumulation.queue)) abort();
    if (!(worker->executor.rates[plan.draft] > 0 && worker->executor.delay_s >= 0)) abort();

    bn_worker_list_free(&server.list);
    bn_scheduler_free(&context.scheduler);
    bn_pass_queue_free(&accumulation.queue);
    bn_film_destroy(accumulation.film);
}

static void check_spec(const Bn__RenderSpec *spec) {
    if (!bn_spec_check(spec, &(bn_error){0})) return;
    bn_camera camera = bn_camera_make(spec->camera, spec->camera->target, spec->sampling->width,
                                      spec->sampling->height);
    if (!isfinite(bn_length(bn_camera_ray(&camera, (bn_vec2){0, 0}).direction))) abort();
}

static void hear(const Bn__Reply *reply) {
    for (size_t i = 0; reply->scenes && i < reply->scenes->n_added; i++)
        check_spec(reply->scenes->added[i]->spec);
    for (size_t i = 0; i < reply->n_jobs; i++) {
        bn_job job;
        if (bn_job_from_message(reply->jobs[i], &job, &(bn_error){0}) && job.tile.x >= job.width)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bn__Delivery *delivery = bn_message_unpack(&bn__delivery__descriptor, data, size);
    Bn__Reply *reply = bn_message_unpack(&bn__reply__descriptor, data, size);
    if (delivery) deliver(delivery);
    if (reply) hear(reply);
    bn_message_free(delivery);
    bn_message_free(reply);
    bn_message_free(bn_message_unpack(&bn__request__descriptor, data, size));
    return 0;
}
