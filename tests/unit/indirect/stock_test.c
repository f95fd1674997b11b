/* A worker fetches from the direct process's real farm, which runs on a thread. A failed fetch is
 * reported as the scene's problem, unless it was cut off. */
#include "services/indirect/stock.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "services/cli/ports.h"
#include "services/direct/farm/farm.h"
#include "tests/unit/check.h"

typedef struct {
    bn_rig rig;
    bn_farm farm;
    uint64_t session; /* Of a worker that has joined. */
    pthread_t thread;
    atomic_bool stopping;
} direct;

/* Its clock stands still, so that the worker does not fall silent. */
static void *serve(void *argument) {
    direct *self = argument;
    while (!atomic_load(&self->stopping)) {
        eventfd_read(self->rig.wake_fd, &(eventfd_t){0});
        bn_farm_receive(&self->farm, 0);
        poll(&(struct pollfd){self->rig.wake_fd, POLLIN}, 1, 20);
    }
    return NULL;
}

static uint64_t join(bn_roster *roster) {
    const uint32_t connection = 0; /* None of nng's, so that it never hangs up. */
    bn_key challenge = bn_roster_challenge(roster, connection);
    bn_key proof = bn_work_proof(challenge.bytes, BN_KEY_BYTES);
    Bn__Join request = {.proof = {BN_KEY_BYTES, proof.bytes}, .name = "worker"};
    return bn_roster_admit(roster, &request, connection, 0, &(bn_error){0})->session;
}

static int set_up(void **state) {
    static direct self = {.rig.config = {{"127.0.0.1"}, "/nonexistent", .max_workers = 1}};
    bn_error err;
    self.rig.wake_fd = eventfd(0, EFD_NONBLOCK);
    assert_true(bn_ports_pick_inner(&self.rig.config.listen.first_port, &err));
    assert_true(bn_farm_open(&self.farm, &self.rig, &err));
    self.session = join(&self.farm.roster);
    *state = &self;
    return pthread_create(&self.thread, NULL, serve, &self);
}

static int tear_down(void **state) {
    direct *self = *state;
    atomic_store(&self->stopping, true);
    pthread_join(self->thread, NULL);
    bn_farm_close(&self->farm);
    bn_scheduler_free(&self->rig.scheduler);
    return close(self->rig.wake_fd);
}

static bool fetch_is_cut_off(const direct *self, uint64_t session, bn_error *err) {
    bn_stock *stock = bn_stock_create(&self->rig.config.listen, 1024);
    bn_blob_source source = bn_stock_open(stock, session, NULL);
    bn_hash hash = bn_hash_of("blob", 4);
    Bn__BlobRef absent = bn_blob_ref(&hash, 4);
    assert_null(source.get(source.context, &absent, err));
    bool cut_off = bn_stock_was_cut_off(stock);
    bn_stock_close(stock);
    bn_stock_destroy(stock);
    return cut_off;
}

static void test_a_fetch_that_outlives_its_session_is_cut_off(void **state) {
    const direct *self = *state;
    bn_error err;
    assert_true(fetch_is_cut_off(self, self->session + 1, &err));
    assert_contains(err.text, "session has ended");
}

static void test_a_blob_that_the_store_lacks_is_the_scenes_fault(void **state) {
    const direct *self = *state;
    bn_error err;
    assert_false(fetch_is_cut_off(self, self->session, &err));
    assert_contains(err.text, "No such file");
}

int main(void) {
    const struct CMUnitTest stock[] = {
        cmocka_unit_test(test_a_fetch_that_outlives_its_session_is_cut_off),
        cmocka_unit_test(test_a_blob_that_the_store_lacks_is_the_scenes_fault),
    };
    return cmocka_run_group_tests(stock, set_up, tear_down);
}
