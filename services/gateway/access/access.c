#include "services/gateway/access/access.h"

#include <glib.h>

#include <math.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "services/gateway/access/origin.h"
#include "shared/base/memory.h"

enum { MAX_TOKEN_BYTES = 1024, SIGNATURE_BYTES = 20, NAME_BYTES = 4 };

static const char *const LEVEL_WORDS[] = {[BN_ACCESS_VIEW] = "view", [BN_ACCESS_FULL] = "full"};

char *bn_token_clean(const char *text, bn_error *err) {
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0) text += 3; /* A byte order mark. */
    while (g_ascii_isspace(*text)) text++;
    size_t length = strlen(text);
    while (length && g_ascii_isspace(text[length - 1])) length--;
    char *token = bn_format("%.*s", (int)length, text);
    if (length && length <= MAX_TOKEN_BYTES && !strpbrk(token, "\r\n") &&
        g_utf8_validate(token, -1, NULL))
        return token;
    bn_error_set(err, "the token %s: it must be one line of 1 to %d bytes of UTF-8",
                 length ? "is malformed" : "is empty", MAX_TOKEN_BYTES);
    free(token);
    return NULL;
}

char *bn_token_read_file(const char *path, bn_error *err) {
    bn_bytes bytes;
    if (!bn_file_read(path, 2 * MAX_TOKEN_BYTES, &bytes, err)) return NULL;
    char *token = bn_token_clean((const char *)bytes.data, err);
    if (!token) bn_error_prefix(err, "%s", path);
    free(bytes.data);
    return token;
}

static bn_key sign_text(const bn_key *key, const char *text) {
    return bn_key_sign(key, text, strlen(text));
}

bn_access bn_access_make(const char *token, const char *installation) {
    bn_access access = {.has_token = token, .key = bn_secret_key(token ? token : "", installation)};
    access.token_proof = sign_text(&access.key, token ? token : "");
    access.cookie_key = bn_secret_key(installation, "cookie");
    return access;
}

static const char *workspace_for(const bn_access_terms *terms, bn_access_level level) {
    return level == BN_ACCESS_VIEW ? terms->workspace : "";
}

/* A browser sends a host's cookies to all its ports and paths, so the names must differ. */
static char *cookie_name(const bn_access_terms *terms, bn_access_level level) {
    bn_key digest = sign_text(&terms->access->cookie_key, workspace_for(terms, level));
    char suffix[2 * NAME_BYTES + 1];
    sodium_bin2hex(suffix, sizeof suffix, digest.bytes, NAME_BYTES);
    return bn_format("bounce-%s-%s", LEVEL_WORDS[level], suffix);
}

char *bn_access_pass(const bn_access_terms *terms, const bn_grant *grant) {
    g_autofree char *claim =
        bn_format("%s\n%.0f\n%s\n%s", LEVEL_WORDS[grant->level], grant->expires_s,
                  grant->subject.text, workspace_for(terms, grant->level));
    bn_key proof = sign_text(&terms->access->key, claim);
    char signature[2 * SIGNATURE_BYTES + 1];
    sodium_bin2hex(signature, sizeof signature, proof.bytes, SIGNATURE_BYTES);
    return bn_format("%.0f-%s-%s", grant->expires_s, grant->subject.text, signature);
}

static bool is_pass(const bn_access_terms *terms, const char *credential, const bn_grant *grant) {
    g_autofree char *pass = bn_access_pass(terms, grant);
    size_t length = strlen(pass);
    return strlen(credential) == length && sodium_memcmp(pass, credential, length) == 0;
}

bn_grant bn_access_judge(const bn_access_terms *terms, const char *credential) {
    const bn_access *access = terms->access;
    if (!credential) return (bn_grant){BN_ACCESS_NONE};
    bn_key proof = sign_text(&access->key, credential);
    if (access->has_token && bn_key_matches(&access->token_proof, proof.bytes, BN_KEY_BYTES))
        return (bn_grant){BN_ACCESS_FULL};
    g_auto(GStrv) parts = g_strsplit(credential, "-", 3);
    if (g_strv_length(parts) < 3) return (bn_grant){BN_ACCESS_NONE};
    bn_grant grant = {.expires_s = (double)strtoull(parts[0], NULL, 10), bn_id_of(parts[1])};
    for (grant.level = BN_ACCESS_FULL; grant.level > BN_ACCESS_NONE; grant.level--)
        if (terms->now_s < grant.expires_s && is_pass(terms, credential, &grant) &&
            !terms->is_void(terms->context, &grant))
            return grant;
    return (bn_grant){BN_ACCESS_NONE};
}

char *bn_access_cookie(const bn_access_terms *terms, const bn_request *request,
                       const bn_grant *grant) {
    const char *scheme = request->headers.forwarded_proto;
    bool secure = scheme && strncasecmp(scheme, "https", strlen("https")) == 0;
    g_autofree char *name = cookie_name(terms, grant->level);
    g_autofree char *pass = grant->expires_s ? bn_access_pass(terms, grant) : NULL;
    /* Lax, since a Strict cookie is withheld from the page that a link in a mail leads to. */
    return bn_format("%s=%s; Path=/; Max-Age=%.0f; HttpOnly; SameSite=Lax%s", name,
                     pass ? pass : "", pass ? ceil(grant->expires_s - terms->now_s) : 0,
                     secure ? "; Secure" : "");
}

static bn_grant judge_cookie(const bn_access_terms *terms, const char *cookies,
                             bn_access_level level) {
    g_autofree char *name = cookie_name(terms, level);
    for (const char *at = cookies; at; at = strchr(at, ';')) {
        at += strspn(at, "; ");
        if (!g_str_has_prefix(at, name) || at[strlen(name)] != '=') continue;
        const char *value = at + strlen(name) + 1;
        g_autofree char *pass = bn_format("%.*s", (int)strcspn(value, "; "), value);
        bn_grant grant = bn_access_judge(terms, pass);
        if (grant.level == level) return grant;
    }
    return (bn_grant){BN_ACCESS_NONE};
}

/* A credential that no browser adds by itself, and so no other site can borrow; or NULL. */
static const char *stated_credential(const bn_request *request) {
    static const char scheme[] = "Bearer ";
    const char *header = request->headers.authorization;
    if (header && strncasecmp(header, scheme, strlen(scheme)) == 0)
        return header + strlen(scheme) + strspn(header + strlen(scheme), " ");
    /* An <img> cannot send a header. */
    return strcmp(request->path, "/stream.mjpg") == 0 ? bn_json_string_at(request->query, "token")
                                                      : NULL;
}

static bn_grant judge_request(const bn_access_terms *terms, const bn_request *request) {
    const bn_access *access = terms->access;
    const char *stated = stated_credential(request), *cookies = request->headers.cookie;
    bn_grant grant = bn_access_judge(terms, stated);
    if (stated && (grant.level || access->has_token)) {
        if (request->as_guest && grant.level == BN_ACCESS_FULL) grant.level = BN_ACCESS_NONE;
        return grant;
    }
    if (!request->as_guest) {
        if (!access->has_token) return (bn_grant){BN_ACCESS_FULL};
        grant = judge_cookie(terms, cookies, BN_ACCESS_FULL);
    }
    return grant.level ? grant : judge_cookie(terms, cookies, BN_ACCESS_VIEW);
}

bool bn_access_admit(const bn_access_terms *terms, bn_request *request, bn_access_level needs,
                     bn_error *err) {
    const bn_access *access = terms->access;
    if (!access->has_token && !bn_origin_check_local(&request->headers, err)) return false;
    request->grant = judge_request(terms, request);
    if (needs > BN_ACCESS_NONE && request->grant.level == BN_ACCESS_NONE)
        return bn_refuse(err, BN_ERR_UNKNOWN_CALLER,
                         "log in, or send the token as 'Authorization: Bearer TOKEN'; a view-only "
                         "link works until it expires, or its scene is deleted");
    bool reads = strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
    bool rests_on_cookie = access->has_token && !stated_credential(request) && needs;
    if ((rests_on_cookie || (!reads && !stated_credential(request))) &&
        !bn_origin_check_own(&request->headers, err))
        return false;
    return request->grant.level >= needs ||
           bn_refuse(err, BN_ERR_FORBIDDEN,
                     "a view-only link can only watch: log in with the token");
}
