/* server.h: libmicrohttpd behind a route table. One thread serves every connection; a request that
 * may wait is suspended, and handled on a thread of its own. */
#pragma once

#include "services/gateway/http/route.h"

enum { BN_MAX_JSON_BYTES = 1 << 20 };

typedef struct bn_server bn_server;

typedef struct {
    /* Once the headers are there: whether the request may go on. Its route is NULL if it has none.
     * It leaves *err alone unless it refuses. */
    bool (*admit)(const bn_route *route, bn_request *request, bn_error *err);
    /* Once the body is there, on the thread that the route's queue gives it. */
    bn_reply (*serve)(const bn_route *route, const bn_request *request);
    void (*finish)(bn_request *request); /* Always. */
} bn_router;

typedef struct {
    int listen_fd; /* The server takes it over. */
    const bn_route *routes;
    const bn_router *router;
    const bn_services *services;
    const char *incoming; /* The folder for bodies that are files. */
    uint32_t max_file_mb;
    uint32_t max_streams;
    uint32_t patience_s; /* For a whole request to arrive; for a file or a reply, to move at all. */
    uint32_t idle_s;     /* Between two requests of one connection. */
} bn_server_config;

bn_server *bn_server_start(const bn_server_config *config, bn_error *err);
/* Waits for the handlers that are running. Every stream must have been ended. Accepts NULL. */
void bn_server_stop(bn_server *server);

bool bn_file_size_check(uint64_t bytes, uint32_t max_mb, bn_error *err);
