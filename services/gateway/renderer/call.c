#include "services/gateway/renderer/call.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#include "services/gateway/base/deadline.h"
#include "shared/base/cancel.h"

enum { SEND_TIMEOUT_S = 5 };

static const double CANCEL_CHECK_S = 0.1;

static void post(void *finished) { sem_post(finished); }

/* nng 1.5's own timeouts can crash its timer thread, so the waiting is ours. */
static int await(nng_aio *operation, sem_t *finished, double timeout_s, const atomic_bool *cancel) {
    bool done = false;
    for (double until_s = bn_now_s() + timeout_s;
         !done && bn_now_s() < until_s && !bn_cancelled(cancel);) {
        struct timespec deadline = bn_deadline_in(fmin(until_s - bn_now_s(), CANCEL_CHECK_S));
        done = sem_clockwait(finished, CLOCK_MONOTONIC, &deadline) == 0;
    }
    if (!done) {
        nng_aio_abort(operation, NNG_ETIMEDOUT);
        TEMP_FAILURE_RETRY(sem_wait(finished));
    }
    nng_aio_wait(operation);
    return nng_aio_result(operation);
}

static int exchange(nng_ctx context, const Bn__Command *command, double timeout_s,
                    const atomic_bool *cancel, nng_msg **answer) {
    sem_t finished;
    sem_init(&finished, 0, 0);
    nng_aio *operation = NULL;
    if (nng_aio_alloc(&operation, post, &finished) != 0) abort();
    nng_msg *question = bn_socket_pack(command);
    nng_aio_set_msg(operation, question);
    nng_ctx_send(context, operation);
    int cause = await(operation, &finished, SEND_TIMEOUT_S, cancel);
    if (cause) {
        nng_msg_free(question);
    } else {
        bn_socket_note_accepted(question);
        nng_ctx_recv(context, operation);
        cause = await(operation, &finished, timeout_s, cancel);
    }
    if (!cause) *answer = nng_aio_get_msg(operation);
    nng_aio_free(operation);
    sem_destroy(&finished);
    return cause;
}

Bn__Answer *bn_renderer_call(nng_socket socket, const bn_key *key, const Bn__Command *command,
                             double timeout_s, const atomic_bool *cancel, bn_error *err) {
    Bn__Command signed_command = *command;
    signed_command.protocol = BN_PROTOCOL;
    signed_command.key = (ProtobufCBinaryData){BN_KEY_BYTES, (uint8_t *)key->bytes};
    nng_ctx context;
    nng_msg *packed = NULL;
    int cause = nng_ctx_open(&context, socket);
    if (!cause) {
        cause = exchange(context, &signed_command, timeout_s, cancel, &packed);
        nng_ctx_close(context);
    }
    if (cause) {
        bn_error_raise(err, BN_ERR_UNAVAILABLE,
                       "the direct process does not answer (%s): try again shortly",
                       nng_strerror(cause));
        return NULL;
    }
    Bn__Answer *answer = bn_socket_unpack(&bn__answer__descriptor, packed, err);
    nng_msg_free(packed);
    return answer;
}
