/* access.h: who may do what. A cookie or a view-only link is a *pass*: an expiry time and a
 * subject, signed with a key that follows from the token. Changing the token voids them all.
 * These are pure functions. */
#pragma once

#include "services/gateway/http/request.h"
#include "shared/wire/secret.h"

typedef struct {
    bool has_token; /* Without one, whoever reaches the loopback address has full access. */
    bn_key key, token_proof, cookie_key;
} bn_access;

/* `token` may be NULL. `installation` keeps apart gateways that share a host and a token. */
bn_access bn_access_make(const char *token, const char *installation);
/* Reads a token, which the caller frees, without the white space around it. */
char *bn_token_read_file(const char *path, bn_error *err);
char *bn_token_clean(const char *text, bn_error *err);

/* What a request is judged against. */
typedef struct {
    const bn_access *access;
    const char *workspace; /* A view-only pass is good for one. */
    double now_s;          /* Unix time. */
    /* Whether a pass that is sound has lost its subject. */
    bool (*is_void)(const void *context, const bn_grant *grant);
    const void *context;
} bn_access_terms;

/* What the token, or a pass, gives. */
bn_grant bn_access_judge(const bn_access_terms *terms, const char *credential);
/* Sets request->grant, and says whether it is enough and the request comes from our own page.
 * Leaves *err alone unless it refuses. */
bool bn_access_admit(const bn_access_terms *terms, bn_request *request, bn_access_level needs,
                     bn_error *err);

/* The caller frees these. */
char *bn_access_pass(const bn_access_terms *terms, const bn_grant *grant);
/* A Set-Cookie value that holds the grant's pass; or that removes its level's cookie, if the grant
 * has no expiry. */
char *bn_access_cookie(const bn_access_terms *terms, const bn_request *request,
                       const bn_grant *grant);
