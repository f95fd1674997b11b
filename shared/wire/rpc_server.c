#include "shared/wire/rpc_server.h"

#include <nng/nng.h>
#include <nng/protocol/reqrep0/rep.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "shared/base/memory.h"

/* Contexts that wait for a request. Further requests wait in their connections. */
enum { LISTENERS = 16 };

struct bn_call {
    bn_rpc_server *server;
    enum { SPARE, LISTENING, ASKED, REPLYING } phase;
    nng_ctx context;
    nng_aio *aio;
    nng_msg *request, *reply;
    uint32_t connection; /* 0 unless asked or replying. */
};

typedef struct {
    bn_rpc_server_event *items;
    size_t count, capacity;
} event_list;

struct bn_rpc_server {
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

static void post(bn_rpc_server *server, bn_rpc_server_event event) {
    pthread_mutex_lock(&server->lock);
    event_list *list = &server->posted;
    list->items = bn_reserve(list->items, &list->capacity, list->count + 1, sizeof event);
    list->items[list->count++] = event;
    pthread_mutex_unlock(&server->lock);
    eventfd_write(server->wake_fd, 1);
}

static void post_call(void *argument) {
    bn_call *call = argument;
    post(call->server, (bn_rpc_server_event){.call = call});
}

static void post_hang_up(nng_pipe pipe, nng_pipe_ev kind, void *server) {
    if (kind == NNG_PIPE_EV_REM_POST) post(server, (bn_rpc_server_event){.connection = pipe.id});
}

static bn_call *find_spare(bn_rpc_server *server) {
    for (size_t i = 0; i < server->call_count; i++)
        if (server->calls[i]->phase == SPARE) return server->calls[i];
    bn_call *call = bn_alloc(1, sizeof *call);
    call->server = server;
    if (nng_ctx_open(&call->context, server->socket) || nng_aio_alloc(&call->aio, post_call, call))
        abort();
    server->calls = bn_reserve(server->calls, &server->call_capacity, server->call_count + 1,
                               sizeof(bn_call *));
    return server->calls[server->call_count++] = call;
}

static void add_listener(bn_rpc_server *server) {
    bn_call *call = find_spare(server);
    call->phase = LISTENING;
    nng_ctx_recv(call->context, call->aio);
}

bn_rpc_server *bn_rpc_server_open(const bn_address *address, bn_port port, size_t max_bytes,
                                  uint32_t max_calls, int wake_fd, bn_error *err) {
    bn_rpc_server *server = bn_alloc(1, sizeof *server);
    *server = (bn_rpc_server){
        .max_calls = max_calls, .wake_fd = wake_fd, .lock = PTHREAD_MUTEX_INITIALIZER};
    bn_socket_config config = {nng_rep0_open, address, port, max_bytes, post_hang_up, server};
    if (!bn_socket_listen(&config, &server->socket, err)) return NULL;
    for (int i = 0; i < LISTENERS; i++) add_listener(server);
    return server;
}

static uint32_t count_calls(const bn_rpc_server *server, uint32_t connection) {
    uint32_t count = 0;
    for (size_t i = 0; i < server->call_count; i++)
        count += server->calls[i]->connection == connection;
    return count;
}

/* Returns whether what nng has finished is a request for the caller. */
static bool complete(bn_call *call) {
    bool failed = nng_aio_result(call->aio) != 0;
    if (call->phase == REPLYING) {
        if (failed)
            nng_msg_free(call->reply);
        else
            bn_socket_note_accepted(call->reply);
        call->reply = NULL;
        bn_call_drop(call);
        return false;
    }
    add_listener(call->server);
    if (failed) {
        bn_call_drop(call);
        return false;
    }
    call->phase = ASKED;
    call->request = nng_aio_get_msg(call->aio);
    nng_pipe pipe = nng_msg_get_pipe(call->request);
    call->connection = pipe.id;
    if (count_calls(call->server, pipe.id) <= call->server->max_calls) return true;
    bn_call_drop(call);
    return false;
}

/* Takes one batch of what was posted, and says no before the next, so that a flood of requests
 * cannot keep the loop to itself. */
static bool take_event(bn_rpc_server *server, bn_rpc_server_event *out) {
    if (server->next_taken == 0) {
        pthread_mutex_lock(&server->lock);
        event_list empty = server->taken;
        server->taken = server->posted;
        server->posted = empty;
        pthread_mutex_unlock(&server->lock);
    }
    if (server->next_taken == server->taken.count) {
        server->next_taken = server->taken.count = 0;
        return false;
    }
    *out = server->taken.items[server->next_taken++];
    return true;
}

bool bn_rpc_server_next(bn_rpc_server *server, bn_rpc_server_event *out) {
    while (take_event(server, out)) {
        if (!out->call) return true;
        if (!complete(out->call)) continue;
        out->connection = out->call->connection;
        return true;
    }
    return false;
}

void *bn_call_unpack(bn_call *call, const ProtobufCMessageDescriptor *type, bn_error *err) {
    return bn_socket_unpack(type, call->request, err);
}

void bn_call_reply(bn_call *call, const void *message) {
    call->reply = bn_socket_pack(message);
    nng_aio_set_msg(call->aio, call->reply);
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
