/* page.c: the viewer's files, logging in, and view-only links. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/api/web_files.h"
#include "services/gateway/base/fields.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"

enum { LOGIN_S = 30 * 24 * 3600, DEFAULT_SHARE_HOURS = 24, MAX_SHARE_HOURS = 366 * 24 };

static const char *content_type_of(const char *path) {
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"}, {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},   {".svg", "image/svg+xml"},
        {".json", "application/json"},         {".png", "image/png"},
    };
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < BN_COUNT(types); i++)
        if (strcmp(extension, types[i][0]) == 0) return types[i][1];
    return "application/octet-stream";
}

static bn_reply web_file(const char *path) {
    for (const bn_web_file *file = bn_web_files; file->path; file++) {
        if (strcmp(file->path, path) != 0) continue;
        size_t size = (size_t)(file->end - file->start);
        return bn_reply_response(
            MHD_create_response_from_buffer(size, (void *)file->start, MHD_RESPMEM_PERSISTENT),
            content_type_of(path));
    }
    return bn_reply_refusal(BN_ERR_MISSING, BN_NO_SUCH_ROUTE);
}

bn_reply bn_get_web_file(bn_gateway *gateway, const bn_request *request) {
    return web_file(request->path + (request->path[0] == '/'));
}

bn_reply bn_get_openapi(bn_gateway *gateway, const bn_request *request) {
    return web_file("openapi.json");
}

static bn_grant judge(bn_gateway *gateway, const char *credential) {
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    bn_access_context context = {now.project.name, now.project_epoch, bn_clock_s(CLOCK_REALTIME)};
    bn_grant grant = bn_access_judge(&gateway->access, credential, context);
    bn_workspace_state_clear(&now);
    return grant;
}

static bn_reply set_cookie(bn_reply reply, char *cookie) {
    bn_reply_with(reply, MHD_HTTP_HEADER_SET_COOKIE, cookie);
    free(cookie);
    return reply;
}

/* The cookie never holds the token itself. */
static bn_reply remember(bn_gateway *gateway, const bn_request *request, const char *credential,
                         bn_grant grant, bn_reply reply) {
    double now_s = bn_clock_s(CLOCK_REALTIME);
    double expires_s = grant.expires_s ? grant.expires_s : floor(now_s) + LOGIN_S;
    char *pass = grant.expires_s
                     ? bn_strdup(credential)
                     : bn_access_pass(&gateway->access, grant.level, NULL, (uint64_t)expires_s);
    char *cookie =
        bn_access_cookie(&gateway->access, request, grant.level, pass, expires_s - now_s);
    free(pass);
    return set_cookie(reply, cookie);
}

bn_reply bn_get_page(bn_gateway *gateway, const bn_request *request) {
    const char *credential = bn_json_string_at(request->query, "token");
    bn_grant grant = judge(gateway, credential);
    if (grant.level) {
        /* A designer who opens a view-only link sees what the client will, and stays logged in. */
        const char *page = grant.level < request->grant.level ? "." BN_GUEST_PREFIX "/" : "./";
        return remember(gateway, request, credential, grant, bn_reply_redirect(page));
    }
    if (request->grant.level) return credential ? bn_reply_redirect("./") : web_file("index.html");
    if (request->as_guest) return bn_reply_redirect("../");
    bn_reply login = web_file("login.html");
    if (credential) login.status = MHD_HTTP_UNAUTHORIZED;
    return login;
}

bn_reply bn_post_login(bn_gateway *gateway, const bn_request *request) {
    static const bn_field fields[] = {{"token", BN_FIELD_TEXT, .required = true}, {0}};
    bn_error err = {0};
    json_t *form = bn_fields_apply(fields, NULL, request->body, &err);
    if (!form) return bn_reply_error(&err);
    char *credential = bn_token_clean(bn_json_string_at(form, "token"), &err);
    json_decref(form);
    bn_grant grant = judge(gateway, credential);
    bn_reply reply;
    if (grant.level) {
        json_t *answer =
            json_pack("{ss}", "access", grant.level == BN_ACCESS_FULL ? "full" : "view");
        reply = remember(gateway, request, credential, grant, bn_reply_json(answer));
    } else {
        reply = bn_reply_refusal(BN_ERR_UNKNOWN_CALLER, "that is not the token, or it has expired");
    }
    free(credential);
    return reply;
}

bn_reply bn_post_logout(bn_gateway *gateway, const bn_request *request) {
    bn_reply reply = bn_reply_json(json_object());
    for (bn_access_level level = BN_ACCESS_VIEW; level <= request->grant.level; level++)
        set_cookie(reply, bn_access_cookie(&gateway->access, request, level, NULL, 0));
    return reply;
}

bn_reply bn_post_share(bn_gateway *gateway, const bn_request *request) {
    static const bn_field fields[] = {{"hours", BN_FIELD_NUMBER, 0.0001, MAX_SHARE_HOURS}, {0}};
    bn_error err = {0};
    json_t *terms = bn_fields_apply(fields, NULL, request->body, &err);
    if (!terms) return bn_reply_error(&err);
    double hours = bn_json_has_number(terms, "hours") ? bn_json_number_at(terms, "hours")
                                                      : DEFAULT_SHARE_HOURS;
    json_decref(terms);

    time_t expires = (time_t)ceil(bn_clock_s(CLOCK_REALTIME) + 3600 * hours);
    char date[32];
    strftime(date, sizeof date, "%FT%TZ", gmtime_r(&expires, &(struct tm){0}));
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    char *pass =
        bn_access_pass(&gateway->access, BN_ACCESS_VIEW, now.project.name, (uint64_t)expires);
    json_t *link = json_pack("{ss ss+ ss ss}", "token", pass, "path", "?token=", pass, "expires",
                             date, "scene", now.project.name);
    free(pass);
    bn_workspace_state_clear(&now);
    return bn_reply_json(link);
}
