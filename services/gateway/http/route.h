/* route.h: a row of a route table, and finding the row for a request. */
#pragma once

#include "services/gateway/http/reply.h"
#include "services/gateway/http/request.h"

typedef bn_reply bn_handler(bn_workspace *workspace, const bn_request *request);

/* What a handler needs of the workspace that the path names. */
typedef enum {
    BN_SCOPE_SERVER, /* Nothing: it is given NULL. */
    BN_SCOPE_GLANCE, /* That it exists. It may be asleep, and stays so. */
    BN_SCOPE_WAKE,   /* It is woken, and its scene may still be loading. */
    BN_SCOPE_SCENE,  /* The request also waits a while for the scene. */
} bn_route_scope;

/* Where a handler runs. Outside the quick queue each request has a thread, and each queue a limit,
 * so that one kind of slow request crowds out no other. */
typedef enum {
    BN_QUEUE_QUICK,   /* On the one HTTP thread: it must wait for nothing. */
    BN_QUEUE_CHANGE,  /* Waits for the disk, Kubernetes or an import. */
    BN_QUEUE_PICTURE, /* Waits for the direct process. */
    BN_QUEUE_FILE,    /* The body is a file, which goes to the disk as it arrives. */
    BN_QUEUE_VISITOR, /* Waits for anything, on behalf of a link's visitor. */
    BN_QUEUE_COUNT,
} bn_route_queue;

/* A table ends with a NULL method. */
typedef struct {
    const char *method;
    const char *path; /* A {placeholder} stands for one segment; "*" for any other path. */
    bn_access_level needs;
    bn_route_scope scope;
    bn_route_queue queue;
    bn_handler *handle;
} bn_route;

/* Sets request->parameters or, after a wrong method, request->allowed. HEAD is taken for GET. */
const bn_route *bn_route_find(const bn_route *routes, bn_request *request, bn_error *err);

#define BN_NO_SUCH_ROUTE "there is no such route: /api/v1/openapi.json lists them"
