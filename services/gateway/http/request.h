/* request.h: an HTTP request, as a handler sees it. */
#pragma once

#include "services/gateway/base/json.h"
#include "services/gateway/store/spool.h"

struct MHD_Connection;

/* The headers that matter. NULL when absent. */
typedef struct {
    const char *host, *origin, *authorization, *cookie, *fetch_site;
    const char *forwarded_host, *forwarded_proto;
} bn_headers;

/* Each includes those before it. */
typedef enum { BN_ACCESS_NONE, BN_ACCESS_VIEW, BN_ACCESS_FULL } bn_access_level;

typedef struct {
    bn_access_level level;
    /* View-only access ends at this Unix time, or when another scene comes on show. */
    double expires_s;
    uint64_t project_epoch;
} bn_grant;

typedef struct {
    const char *method;
    bn_headers headers;
    char *path;      /* Still percent-encoded. */
    json_t *query;   /* An object of decoded strings. */
    char *parameter; /* What the route's {placeholder} stands for, decoded; or NULL. */
    bool as_guest;   /* The path was under BN_GUEST_PREFIX, which is removed from it. */
    bn_grant grant;
    json_t *body;   /* An object, or NULL if none was sent. */
    bn_spool *file; /* The body, for a route that takes a file. */
    struct MHD_Connection *connection;
} bn_request;

/* Everything is served a second time under this prefix, with view-only access at most. */
#define BN_GUEST_PREFIX "/watch"

/* Sets the path and the query from a target such as "/a%20b?c=d". */
bool bn_request_set_target(bn_request *request, const char *target, bn_error *err);
void bn_request_clear(bn_request *request);

/* The decoded text, which the caller frees, or NULL unless it is UTF-8 without NULs. */
char *bn_percent_decode(const char *text, size_t length);
/* The caller frees it. */
char *bn_percent_encode(const char *text);

/* Reads `count` numbers, separated by commas, from a query parameter that must be present. */
bool bn_query_numbers(const bn_request *request, const char *name, double min, double max,
                      double *out, size_t count, bn_error *err);
