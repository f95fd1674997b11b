/* request.h: an HTTP request, as a handler sees it. */
#pragma once

#include "services/gateway/base/json.h"
#include "services/gateway/base/name.h"
#include "services/gateway/store/spool.h"

struct MHD_Connection;
typedef struct bn_services bn_services;
typedef struct bn_workspace bn_workspace;

/* The headers that matter. NULL when absent. */
typedef struct {
    const char *host, *origin, *authorization, *cookie, *fetch_site;
    const char *forwarded_host, *forwarded_proto, *forwarded_prefix;
    const char *if_match, *if_none_match;
} bn_headers;

/* Each includes those before it. */
typedef enum { BN_ACCESS_NONE, BN_ACCESS_VIEW, BN_ACCESS_FULL } bn_access_level;

typedef struct {
    bn_access_level level;
    /* These two are set if it rests on a pass, rather than on the token. */
    double expires_s; /* Unix time. */
    bn_id subject;    /* The scene that may be viewed, or the login that gives full access. */
} bn_grant;

enum { BN_MAX_PARAMETERS = 3 };

typedef struct {
    const char *method;
    bn_headers headers;
    char *workspace_name;                /* From the prefix /w/NAME, decoded; or NULL. */
    bool as_guest;                       /* BN_GUEST_PREFIX came next. */
    char *path;                          /* What follows those, still percent-encoded. */
    json_t *query;                       /* An object of decoded strings. */
    char *parameters[BN_MAX_PARAMETERS]; /* What the route's {placeholders} stand for, decoded. */
    char allowed[64];                    /* The path's methods, if this one is not among them. */
    json_t *body;                        /* An object, or NULL if none was sent. */
    bn_spool *file;                      /* The body, for a route that takes a file. */
    struct MHD_Connection *connection;

    /* The router's. */
    const bn_services *services;
    bn_grant grant;
    bn_workspace *workspace;
    bool keeps_awake;
    bool must_wait; /* Even if its route is a quick one. */
} bn_request;

#define BN_WORKSPACE_PREFIX "/w/"
/* Everything is served a second time under this prefix, with view-only access at most. */
#define BN_GUEST_PREFIX "/watch"

/* Takes apart a target such as "/w/ana/a%20b?c=d". */
bool bn_request_set_target(bn_request *request, const char *target, bn_error *err);
void bn_request_clear(bn_request *request);

/* The decoded text, which the caller frees, or NULL unless it is UTF-8 without NULs. */
char *bn_percent_decode(const char *text, size_t length);
/* The caller frees it. */
char *bn_percent_encode(const char *text);

/* Reads `count` numbers, separated by commas, from a query parameter that must be present. */
bool bn_query_numbers(const bn_request *request, const char *name, double min, double max,
                      double *out, size_t count, bn_error *err);
/* The position in "a|b|c" of a query parameter; 0 if it is absent. */
bool bn_query_word(const bn_request *request, const char *name, const char *words, int *out,
                   bn_error *err);
/* False if it is absent. */
bool bn_query_switch(const bn_request *request, const char *name, bool *on, bn_error *err);
