#include "shared/wire/switchboard.h"

#include <nng/nng.h>
#include <nng/protocol/reqrep0/rep.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "shared/base/memory.h"

/* Contexts that wait for a request. Further requests wait in their connections. */
enum { LISTENERS = 16 };

struct bn_call {
    bn_switchboard *board;
    enum { SPARE, LISTENING, ASKED, REPLYING } phase;
    nng_ctx context;
    nng_aio *aio;
    nng_msg *request;
    uint32_t connection; /* 0 unless asked or replying. */
};

typedef struct {
    bn_switchboard_event *items;
    size_t count, capacity;
} event_list;

struct bn_switchboard {
    nng_socket socket;
    uint32_t max_calls;
    int wake_fd;
    bn_call **calls; /* All that were ever needed at once. */
    size_t call_count, call_capacity;

    event_list taken;
    size_t next_taken;
    pthread_mutex_t lock; /* nng's threads do nothing but add to `posted`. */
    event_list posted;
};

static void post(bn_switchboard *board, bn_switchboard_event event) {
    pthread_mutex_lock(&board->lock);
    event_list *list = &board->posted;
    list->items = bn_reserve(list->items, &list->capacity, list->count + 1, sizeof event);
    list->items[list->count++] = event;
    pthread_mutex_unlock(&board->lock);
    eventfd_write(board->wake_fd, 1);
}

static void post_call(void *argument) {
    bn_call *call = argument;
    post(call->board, (bn_switchboard_event){.call = call});
}

static void post_hang_up(nng_pipe pipe, nng_pipe_ev kind, void *board) {
    post(board, (bn_switchboard_event){.connection = pipe.id});
}

static bn_call *find_spare(bn_switchboard *board) {
    for (size_t i = 0; i < board->call_count; i++)
        if (board->calls[i]->phase == SPARE) return board->calls[i];
    bn_call *call = bn_alloc(1, sizeof *call);
    call->board = board;
    if (nng_ctx_open(&call->context, board->socket) || nng_aio_alloc(&call->aio, post_call, call))
        abort();
    board->calls =
        bn_reserve(board->calls, &board->call_capacity, board->call_count + 1, sizeof(bn_call *));
    return board->calls[board->call_count++] = call;
}

static void add_listener(bn_switchboard *board) {
    bn_call *call = find_spare(board);
    call->phase = LISTENING;
    nng_ctx_recv(call->context, call->aio);
}

bn_switchboard *bn_switchboard_open(const bn_address *address, bn_port port, size_t max_bytes,
                                    uint32_t max_calls, int wake_fd, bn_error *err) {
    nng_socket socket;
    if (!bn_socket_listen(&(bn_socket_config){nng_rep0_open, address, port, max_bytes}, &socket,
                          err))
        return NULL;
    bn_switchboard *board = bn_alloc(1, sizeof *board);
    *board = (bn_switchboard){.socket = socket, .max_calls = max_calls, .wake_fd = wake_fd};
    pthread_mutex_init(&board->lock, NULL);
    nng_pipe_notify(socket, NNG_PIPE_EV_REM_POST, post_hang_up, board);
    for (int i = 0; i < LISTENERS; i++) add_listener(board);
    return board;
}

static uint32_t count_calls(const bn_switchboard *board, uint32_t connection) {
    uint32_t count = 0;
    for (size_t i = 0; i < board->call_count; i++)
        count += board->calls[i]->connection == connection;
    return count;
}

/* Returns whether what nng has finished is a request for the caller. */
static bool complete(bn_call *call) {
    bool failed = nng_aio_result(call->aio) != 0;
    if (call->phase == REPLYING) {
        if (failed) nng_msg_free(nng_aio_get_msg(call->aio));
        bn_call_drop(call);
        return false;
    }
    add_listener(call->board);
    if (failed) {
        bn_call_drop(call);
        return false;
    }
    call->phase = ASKED;
    call->request = nng_aio_get_msg(call->aio);
    nng_pipe pipe = nng_msg_get_pipe(call->request);
    call->connection = pipe.id;
    if (count_calls(call->board, pipe.id) <= call->board->max_calls) return true;
    bn_call_drop(call);
    return false;
}

/* Takes one batch of what was posted, and says no before the next, so that a flood of requests
 * cannot keep the loop to itself. */
static bool take_event(bn_switchboard *board, bn_switchboard_event *out) {
    if (board->next_taken == 0) {
        pthread_mutex_lock(&board->lock);
        event_list empty = board->taken;
        board->taken = board->posted;
        board->posted = empty;
        pthread_mutex_unlock(&board->lock);
    }
    if (board->next_taken == board->taken.count) {
        board->next_taken = board->taken.count = 0;
        return false;
    }
    *out = board->taken.items[board->next_taken++];
    return true;
}

bool bn_switchboard_next(bn_switchboard *board, bn_switchboard_event *out) {
    while (take_event(board, out)) {
        if (!out->call) return true;
        if (!complete(out->call)) continue;
        out->connection = out->call->connection;
        return true;
    }
    return false;
}

void bn_switchboard_close(bn_switchboard *board) {
    if (!board) return;
    for (size_t i = 0; i < board->call_count; i++) {
        bn_call *call = board->calls[i];
        nng_aio_stop(call->aio);
        bool failed = nng_aio_result(call->aio) != 0;
        if (call->phase == (failed ? REPLYING : LISTENING))
            nng_msg_free(nng_aio_get_msg(call->aio));
        bn_call_drop(call);
        nng_ctx_close(call->context);
        nng_aio_free(call->aio);
        free(call);
    }
    bn_socket_close(board->socket);
    pthread_mutex_destroy(&board->lock);
    free(board->calls);
    free(board->taken.items);
    free(board->posted.items);
    free(board);
}

void *bn_call_unpack(bn_call *call, const ProtobufCMessageDescriptor *type, bn_error *err) {
    return bn_socket_unpack(type, call->request, err);
}

void bn_call_reply(bn_call *call, const void *message) {
    nng_aio_set_msg(call->aio, bn_socket_pack(message));
    nng_msg_free(call->request);
    call->request = NULL;
    call->phase = REPLYING;
    nng_ctx_send(call->context, call->aio);
}

void bn_call_drop(bn_call *call) {
    if (!call) return;
    if (call->request) nng_msg_free(call->request);
    call->request = NULL;
    call->connection = 0;
    call->phase = SPARE;
}
