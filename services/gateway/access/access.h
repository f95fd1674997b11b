/* access.h: who may do what. It keeps no record of anyone: a cookie or a link is a *pass*, an
 * expiry time signed with a key that follows from the token. Changing the token voids them all.
 * These are pure functions; `now_s` is Unix time. */
#pragma once

#include "services/gateway/http/request.h"
#include "shared/wire/secret.h"

typedef struct {
    bool has_token; /* Without one, whoever reaches the loopback address has full access. */
    bn_key key, token_proof;
    char cookie_names[BN_ACCESS_FULL + 1][32];
} bn_access;

/* `token` may be NULL. `installation` keeps apart gateways that share a host and a token. */
bn_access bn_access_make(const char *token, const char *installation);
/* Reads a token, which the caller frees, without the white space around it. */
char *bn_token_read_file(const char *path, bn_error *err);
char *bn_token_clean(const char *text, bn_error *err);

/* What a request is judged against. */
typedef struct {
    const char *scene;
    uint64_t project_epoch;
    double now_s;
} bn_access_context;

/* What the token, or a pass, gives. */
bn_grant bn_access_judge(const bn_access *access, const char *credential,
                         bn_access_context context);
/* Sets request->grant, and says whether it is enough and the request comes from our own page.
 * Leaves *err alone unless it refuses. */
bool bn_access_admit(const bn_access *access, bn_request *request, bn_access_level needs,
                     bn_access_context context, bn_error *err);

/* The caller frees these. A view-only pass is bound to `scene`. */
char *bn_access_pass(const bn_access *access, bn_access_level level, const char *scene,
                     uint64_t expires_s);
/* A Set-Cookie value that holds the pass; or that removes the level's cookie, for a NULL pass. */
char *bn_access_cookie(const bn_access *access, const bn_request *request, bn_access_level level,
                       const char *pass, double lifetime_s);
