/* page.c: the viewer's files, logging in, and view-only links. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/api/web_files.h"
#include "services/gateway/base/fields.h"
#include "services/gateway/workspace/stream.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"

enum { LOGIN_S = 30 * 24 * 3600, DEFAULT_SHARE_HOURS = 24, MAX_SHARE_HOURS = 366 * 24 };

static const char *content_type_of(const char *path) {
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"}, {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},   {".svg", "image/svg+xml"},
        {".json", "application/json"},         {".png", "image/png"},
        {".zip", "application/zip"},
    };
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < BN_COUNT(types); i++)
        if (strcmp(extension, types[i][0]) == 0) return types[i][1];
    return "application/octet-stream";
}

const bn_web_file *bn_web_file_find(const char *path) {
    const bn_web_file *file = bn_web_files;
    while (file->path && strcmp(file->path, path) != 0) file++;
    return file->path ? file : NULL;
}

bn_reply bn_api_web_file(const char *path) {
    const bn_web_file *file = bn_web_file_find(path);
    if (!file) return bn_reply_refusal(BN_ERR_MISSING, BN_NO_SUCH_ROUTE);
    size_t size = (size_t)(file->end - file->start);
    return bn_reply_response(
        MHD_create_response_from_buffer(size, (void *)file->start, MHD_RESPMEM_PERSISTENT),
        content_type_of(path));
}

bn_reply bn_get_web_file(bn_workspace *none, const bn_request *request) {
    if (!*request->path && request->workspace_name) { /* The page's own URLs need the slash. */
        g_autofree char *name = bn_percent_encode(request->workspace_name);
        g_autofree char *page = bn_format("./%s/", name);
        return bn_reply_redirect(page);
    }
    return bn_api_web_file(request->path + (request->path[0] == '/'));
}

bn_reply bn_get_openapi(bn_workspace *none, const bn_request *request) {
    return bn_api_web_file("openapi.json");
}

static bn_reply with_cookie(bn_reply reply, const bn_request *request, const bn_grant *grant) {
    bn_access_terms terms = bn_router_terms(request);
    g_autofree char *cookie = bn_access_cookie(&terms, request, grant);
    return bn_reply_with(reply, MHD_HTTP_HEADER_SET_COOKIE, cookie);
}

/* What the credential gives a browser. The token becomes a new login, which can be ended alone. */
static bn_grant log_in(const bn_request *request, const char *credential) {
    bn_access_terms terms = bn_router_terms(request);
    bn_grant grant = bn_access_judge(&terms, credential);
    if (!grant.level || grant.expires_s) return grant;
    return (bn_grant){grant.level, floor(terms.now_s) + LOGIN_S, bn_id_random()};
}

/* `self` is the page's own URL, relative to itself. */
static bn_reply page_behind_login(const bn_request *request, const char *file, const char *self,
                                  bn_access_level needs) {
    const char *credential = bn_json_string_at(request->query, "token");
    bn_grant grant = log_in(request, credential);
    if (grant.level) {
        /* A designer who opens a view-only link sees what the client will, and stays logged in. */
        const char *page = grant.level < request->grant.level ? "." BN_GUEST_PREFIX "/" : self;
        return with_cookie(bn_reply_redirect(page), request, &grant);
    }
    if (request->grant.level >= needs)
        return credential ? bn_reply_redirect(self) : bn_api_web_file(file);
    if (request->as_guest) return bn_reply_redirect("../");
    bn_reply login = bn_api_web_file("login.html");
    if (credential) login.status = MHD_HTTP_UNAUTHORIZED;
    return login;
}

bn_reply bn_get_page(bn_workspace *none, const bn_request *request) {
    return page_behind_login(request, "index.html", "./", BN_ACCESS_VIEW);
}

bn_reply bn_get_start_page(bn_workspace *none, const bn_request *request) {
    return page_behind_login(request, "start.html", "./start", BN_ACCESS_FULL);
}

bn_reply bn_post_login(bn_workspace *none, const bn_request *request) {
    static const bn_field fields[] = {{"token", BN_FIELD_TEXT, .required = true}, {0}};
    bn_error err;
    json_auto_t *form = bn_fields_apply(fields, NULL, request->body, &err);
    if (!form) return bn_reply_error(&err);
    g_autofree char *credential = bn_token_clean(bn_json_string_at(form, "token"), &err);
    bn_grant grant = log_in(request, credential);
    if (!grant.level)
        return bn_reply_refusal(BN_ERR_UNKNOWN_CALLER, "that is not the token, or it has expired");
    json_t *answer = json_pack("{ss}", "access", grant.level == BN_ACCESS_FULL ? "full" : "view");
    return with_cookie(bn_reply_json(answer), request, &grant);
}

bn_reply bn_post_logout(bn_workspace *none, const bn_request *request) {
    const bn_services *services = request->services;
    const bn_grant *grant = &request->grant;
    bn_error err;
    if (grant->level == BN_ACCESS_FULL && grant->expires_s) {
        if (!bn_logouts_add(services->logouts, grant->subject.text, grant->expires_s, &err))
            bn_log("a logout holds only until the next start: %s", err.text);
        bn_streams_end_login(bn_workspaces_streams(services->workspaces), grant->subject.text);
    }
    bn_reply reply = bn_reply_json(json_object());
    for (bn_access_level level = BN_ACCESS_VIEW; level <= grant->level; level++)
        with_cookie(reply, request, &(bn_grant){level});
    return reply;
}

bn_reply bn_post_share(bn_workspace *workspace, const bn_request *request) {
    static const bn_field fields[] = {{"hours", BN_FIELD_NUMBER, 0.0001, MAX_SHARE_HOURS}, {0}};
    g_auto(bn_workspace_state) now = {0};
    bn_error err;
    json_auto_t *wish = bn_fields_apply(fields, NULL, request->body, &err);
    if (!wish || !bn_api_read(workspace, request, &now, &err)) return bn_reply_error(&err);
    double hours =
        bn_json_has_number(wish, "hours") ? bn_json_number_at(wish, "hours") : DEFAULT_SHARE_HOURS;
    bn_access_terms terms = bn_router_terms(request);
    bn_grant grant = {BN_ACCESS_VIEW, ceil(terms.now_s + 3600 * hours), now.scene_id};
    g_autofree char *pass = bn_access_pass(&terms, &grant);
    return bn_reply_json(json_pack("{ss ss+ so ss}", "token", pass, "path", "?token=", pass,
                                   "expires", bn_json_time(grant.expires_s), "scene",
                                   now.scene->name.text));
}
