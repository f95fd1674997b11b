#include "tests/unit/indirect/direct.h"

#include <nng/nng.h>
#include <nng/protocol/reqrep0/req.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "services/cli/ports.h"
#include "shared/base/memory.h"
#include "tests/unit/check.h"
#include "tests/unit/render/boxes.h"

/* Its clock stands still, so that the worker does not fall silent. */
static void *serve(void *argument) {
    direct *self = argument;
    while (!atomic_load(&self->stopping)) {
        eventfd_read(self->context.wake_fd, &(eventfd_t){0});
        bn_intake_receive(&self->server, 0);
        poll(&(struct pollfd){self->context.wake_fd, POLLIN}, 1, 20);
    }
    return NULL;
}

static uint64_t join(bn_worker_list *list) {
    const uint32_t connection = 0; /* None of nng's, so that it never hangs up. */
    bn_key challenge = bn_worker_list_challenge(list, connection);
    bn_key proof = bn_work_proof(challenge.bytes, BN_KEY_BYTES);
    Bn__Join request = {.proof = {BN_KEY_BYTES, proof.bytes}, .name = "worker"};
    return bn_worker_list_admit(list, &request, connection, 0, &(bn_error){0})->session;
}

int start_direct(void **state) {
    static direct self = {.context.config = {{"127.0.0.1"}, .max_workers = 8}};
    bn_error err;
    assert_int_equal(bn_boxes_begin(state), 0);
    self.context.config.store = bn_boxes_store();
    self.context.wake_fd = eventfd(0, EFD_NONBLOCK);
    assert_true(bn_ports_pick_inner(&self.context.config.listen.first_port, &err));
    assert_true(bn_worker_server_open(&self.server, &self.context, &err));
    self.session = join(&self.server.list);
    *state = &self;
    return pthread_create(&self.thread, NULL, serve, &self);
}

int stop_direct(void **state) {
    direct *self = *state;
    atomic_store(&self->stopping, true);
    pthread_join(self->thread, NULL);
    bn_worker_list_free(&self->server.list);
    bn_scheduler_free(&self->context.scheduler);
    return bn_boxes_end(state);
}

bn_blob_cache *connect_cache(const direct *self, uint64_t max_bytes) {
    bn_connection *connection = bn_alloc(1, sizeof *connection);
    bn_socket_config config = {nng_req0_open, &self->context.config.listen, BN_PORT_REQUESTS,
                               BN_MAX_REPLY_BYTES};
    assert_true(bn_connection_open(connection, config, eventfd(0, EFD_NONBLOCK), &(bn_error){0}));
    return bn_blob_cache_create(connection, max_bytes);
}
