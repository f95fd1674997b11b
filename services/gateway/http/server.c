#include "services/gateway/http/server.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "services/gateway/base/name.h"
#include "services/gateway/http/guard.h"
#include "shared/base/memory.h"

enum { MAX_WAITING = 2048, MAX_OTHER_CONNECTIONS = 1024, MAX_STRANGER_BYTES = 1 << 14 };

static const uint32_t QUEUE_WIDTHS[BN_QUEUE_COUNT] = {[BN_QUEUE_CHANGE] = 256,
                                                      [BN_QUEUE_PICTURE] = 32,
                                                      [BN_QUEUE_FILE] = 32,
                                                      [BN_QUEUE_VISITOR] = 64};

struct bn_server {
    bn_server_config config;
    struct MHD_Daemon *daemon;
    bn_guard *guard;
    pthread_mutex_t lock;
    pthread_cond_t handled;
    uint32_t running[BN_QUEUE_COUNT];
    bool stopping;
};

/* One request, from its first line to the end of its reply. */
typedef struct {
    bn_server *server;
    char *target;
    bn_request request;
    const bn_route *route;
    bn_route_queue queue;
    uint64_t received;
    char *text; /* A body that is no file. */
    size_t text_capacity;
    bn_reply reply; /* Its response is NULL until there is one. */
} exchange;

static bn_client *client_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static const char *header(const exchange *self, const char *name) {
    return MHD_lookup_connection_value(self->request.connection, MHD_HEADER_KIND, name);
}

bool bn_file_size_check(uint64_t bytes, uint32_t max_mb, bn_error *err) {
    return bytes <= (uint64_t)max_mb << 20 ||
           bn_refuse(err, BN_ERR_TOO_LARGE,
                     "the file passes the limit of %u MB: raise --max-upload-mb", max_mb);
}

static bool check_size(const exchange *self, uint64_t bytes, bn_error *err) {
    if (self->route->queue == BN_QUEUE_FILE)
        return bn_file_size_check(bytes, self->server->config.max_file_mb, err);
    uint32_t max = self->route->needs == BN_ACCESS_NONE ? MAX_STRANGER_BYTES : BN_MAX_JSON_BYTES;
    return bytes <= max ||
           bn_refuse(err, BN_ERR_TOO_LARGE, "the request's body passes the limit of %u bytes", max);
}

/* Everything that can be decided from the headers. Access comes before the route, so that a
 * stranger learns nothing about either. */
static bool accept_request(exchange *self, uint64_t declared_bytes, bn_error *err) {
    const bn_server_config *config = &self->server->config;
    bn_request *request = &self->request;
    request->headers = (bn_headers){.host = header(self, "Host"),
                                    .origin = header(self, "Origin"),
                                    .authorization = header(self, "Authorization"),
                                    .cookie = header(self, "Cookie"),
                                    .fetch_site = header(self, "Sec-Fetch-Site"),
                                    .forwarded_host = header(self, "X-Forwarded-Host"),
                                    .forwarded_proto = header(self, "X-Forwarded-Proto"),
                                    .forwarded_prefix = header(self, "X-Forwarded-Prefix"),
                                    .if_match = header(self, "If-Match"),
                                    .if_none_match = header(self, "If-None-Match")};
    request->services = config->services;
    if (!bn_request_set_target(request, self->target, err)) return false;
    self->route = bn_route_find(config->routes, request, err);
    if (!config->router->admit(self->route, request, err)) return false;
    if (!self->route || !check_size(self, declared_bytes, err)) return false;
    bool is_slowed = request->must_wait && self->route->queue == BN_QUEUE_QUICK;
    self->queue = is_slowed ? BN_QUEUE_CHANGE : self->route->queue;
    if (self->queue != BN_QUEUE_FILE) return true;
    for (size_t i = 0; i < BN_MAX_PARAMETERS && request->parameters[i]; i++)
        if (!bn_file_name_check(request->parameters[i], err)) return false;
    bn_guard_trust(client_of(request->connection));
    request->file = bn_spool_create(config->incoming, err);
    return request->file;
}

static bool receive(exchange *self, const char *data, size_t size, bn_error *err) {
    if (!check_size(self, self->received + size, err)) return false;
    self->received += size;
    if (self->request.file) return bn_spool_append(self->request.file, data, size, err);
    self->text = bn_reserve(self->text, &self->text_capacity, self->received, 1);
    memcpy(self->text + self->received - size, data, size);
    return true;
}

static void refuse(exchange *self, const bn_error *err) {
    self->reply = bn_reply_error(err);
    if (err->kind == BN_ERR_WRONG_METHOD)
        bn_reply_with(self->reply, MHD_HTTP_HEADER_ALLOW, self->request.allowed);
    bn_spool_destroy(self->request.file);
    self->request.file = NULL;
}

static bn_reply handle(exchange *self) {
    bn_request *request = &self->request;
    bn_error err = {0};
    if (self->text) request->body = bn_json_parse_object(self->text, self->received, &err);
    if (self->text && !request->body) return bn_reply_error(&err);
    return self->server->config.router->serve(self->route, request);
}

static void *handle_and_resume(void *context) {
    exchange *self = context;
    bn_server *server = self->server;
    bn_reply reply = handle(self);
    bn_spool_destroy(self->request.file);
    pthread_mutex_lock(&server->lock);
    self->request.file = NULL;
    self->reply = reply;
    server->running[self->queue]--;
    MHD_resume_connection(self->request.connection);
    pthread_cond_signal(&server->handled);
    pthread_mutex_unlock(&server->lock);
    return NULL;
}

static bool hand_to_thread(exchange *self) {
    bn_server *server = self->server;
    bn_route_queue queue = self->queue;
    pthread_t thread;
    pthread_mutex_lock(&server->lock);
    bool started = !server->stopping && server->running[queue] < QUEUE_WIDTHS[queue] &&
                   pthread_create(&thread, NULL, handle_and_resume, self) == 0;
    if (started) {
        pthread_detach(thread);
        server->running[queue]++;
        MHD_suspend_connection(self->request.connection);
    }
    pthread_mutex_unlock(&server->lock);
    return started;
}

static enum MHD_Result on_headers(exchange *self) {
    const char *length = header(self, MHD_HTTP_HEADER_CONTENT_LENGTH);
    uint64_t declared_bytes = length ? strtoull(length, NULL, 10) : 0;
    bn_error err;
    if (accept_request(self, declared_bytes, &err)) return MHD_YES;
    refuse(self, &err);
    if (!declared_bytes && !header(self, MHD_HTTP_HEADER_TRANSFER_ENCODING)) return MHD_YES;
    /* Now or after the whole body: in between, libmicrohttpd cannot answer. */
    bn_guard_linger(client_of(self->request.connection));
    return MHD_queue_response(self->request.connection, self->reply.status, self->reply.response);
}

static enum MHD_Result on_body_end(exchange *self) {
    struct MHD_Connection *connection = self->request.connection;
    pthread_mutex_lock(&self->server->lock);
    bool answered = self->reply.response;
    pthread_mutex_unlock(&self->server->lock);
    if (!answered) {
        if (self->request.grant.level > BN_ACCESS_NONE) bn_guard_trust(client_of(connection));
        if (self->queue == BN_QUEUE_QUICK)
            self->reply = handle(self);
        else if (hand_to_thread(self))
            return MHD_YES;
        else
            self->reply = bn_reply_refusal(
                BN_ERR_UNAVAILABLE, "the limit of %u such requests at once is reached: try again",
                QUEUE_WIDTHS[self->queue]);
    }
    return MHD_queue_response(connection, self->reply.status, self->reply.response);
}

/* Called after the headers, for each part of the body, after the body, and after resuming. */
static enum MHD_Result on_progress(void *server, struct MHD_Connection *connection,
                                   const char *path, const char *method, const char *version,
                                   const char *data, size_t *size, void **context) {
    exchange *self = *context;
    if (!self->request.method) {
        self->request.method = method;
        return on_headers(self);
    }
    if (!*size) return on_body_end(self);
    bn_error err;
    if (!self->reply.response && !receive(self, data, *size, &err)) refuse(self, &err);
    *size = 0;
    return MHD_YES;
}

static void allow(struct MHD_Connection *connection, uint32_t seconds) {
    bn_guard_wait(client_of(connection), seconds);
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, seconds);
}

/* Only this callback sees the target before it is decoded, which would turn %2F into a slash. */
static void *on_first_line(void *server, const char *target, struct MHD_Connection *connection) {
    exchange *self = bn_alloc(1, sizeof *self);
    *self = (exchange){server, bn_strdup(target ? target : ""), .request.connection = connection};
    allow(connection, self->server->config.patience_s);
    return self;
}

static void on_completed(void *server, struct MHD_Connection *connection, void **context,
                         enum MHD_RequestTerminationCode cause) {
    exchange *self = *context;
    *context = NULL;
    if (!self) return;
    if (cause == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        allow(connection, self->server->config.idle_s);
    if (self->reply.response) MHD_destroy_response(self->reply.response);
    self->server->config.router->finish(&self->request);
    bn_request_clear(&self->request);
    free(self->target);
    free(self->text);
    free(self);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **client,
                          enum MHD_ConnectionNotificationCode event) {
    int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    const bn_server *server = context;
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *client = bn_guard_enter(server->guard, fd, server->config.patience_s);
    else
        bn_guard_leave(*client);
}

bn_server *bn_server_start(const bn_server_config *config, bn_error *err) {
    bn_server *server = bn_alloc(1, sizeof *server);
    *server = (bn_server){.config = *config,
                          .guard = bn_guard_create(MAX_WAITING),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .handled = PTHREAD_COND_INITIALIZER};
    unsigned max_connections = config->max_streams + MAX_WAITING + MAX_OTHER_CONNECTIONS;
    /* clang-format off */
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
        on_progress, server,
        MHD_OPTION_LISTEN_SOCKET, config->listen_fd,
        MHD_OPTION_CONNECTION_LIMIT, max_connections,
        MHD_OPTION_CONNECTION_TIMEOUT, config->patience_s,
        MHD_OPTION_URI_LOG_CALLBACK, on_first_line, server,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, server,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_END);
    /* clang-format on */
    if (server->daemon) return server;
    bn_error_set(err, "the HTTP server cannot start on descriptor %d", config->listen_fd);
    bn_server_stop(server);
    return NULL;
}

void bn_server_stop(bn_server *server) {
    if (!server) return;
    pthread_mutex_lock(&server->lock);
    server->stopping = true;
    for (size_t queue = 0; queue < BN_QUEUE_COUNT; queue++)
        while (server->running[queue]) pthread_cond_wait(&server->handled, &server->lock);
    pthread_mutex_unlock(&server->lock);
    if (server->daemon) MHD_stop_daemon(server->daemon);
    bn_guard_destroy(server->guard);
    free(server);
}
