/* route.h: a row of a route table, and finding the row for a request. */
#pragma once

#include "services/gateway/http/reply.h"
#include "services/gateway/http/request.h"

typedef struct bn_gateway bn_gateway;
typedef bn_reply bn_handler(bn_gateway *gateway, const bn_request *request);

/* Where a handler runs. Outside the quick queue each request has a thread, and each queue a limit,
 * so that one kind of slow request crowds out no other. */
typedef enum {
    BN_QUEUE_QUICK,   /* On the one HTTP thread: it must wait for nothing. */
    BN_QUEUE_CHANGE,  /* Waits for the disk, Kubernetes or an import. */
    BN_QUEUE_PICTURE, /* Waits for the direct process. */
    BN_QUEUE_FILE, /* The body is the file {named} in the path. It goes to the disk as it arrives.
                    */
    BN_QUEUE_COUNT,
} bn_route_queue;

/* A table ends with a NULL method. */
typedef struct {
    const char *method;
    const char *path; /* May hold one {placeholder} for a segment, or be "*" for any other. */
    bn_access_level needs;
    bn_route_queue queue;
    bn_handler *handle;
} bn_route;

/* Sets request->parameter. HEAD is taken for GET. For a wrong method, the error ends with
 * BN_ALLOWED_ARE and a list of the right ones. */
const bn_route *bn_route_find(const bn_route *routes, bn_request *request, bn_error *err);

#define BN_ALLOWED_ARE "use "
#define BN_NO_SUCH_ROUTE "there is no such route: /api/v1/openapi.json lists them"
