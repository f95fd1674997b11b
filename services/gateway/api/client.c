/* client.c: the client's page, its pictures and its comments: what a link gives with no renderer.
 * The link's secret is the first parameter of every route, and is all the access that they need. */
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/api/web_files.h"

#define COOKIE "bounce-visitor"
#define FIRST_PICTURE " src=\"first.jpg\""

/* What the page takes from the viewer's folders. */
static const char *const SHARED_FILES[] = {
    "core/queue.js",      "core/reactive.js", "core/vec.js", "icon.svg",
    "stage/multipart.js", "ui/dom.js",        NULL};

json_t *bn_api_open_link(const bn_request *request, bn_error *err) {
    return bn_links_open(request->services->links, request->parameters[0], err);
}

static bn_id cookie_of(const bn_request *request) {
    g_auto(GStrv) cookies = g_strsplit(request->headers.cookie ?: "", ";", -1);
    for (char **each = cookies; *each; each++)
        if (g_str_has_prefix(g_strstrip(*each), COOKIE "="))
            return bn_id_of(*each + strlen(COOKIE "="));
    return bn_id_of(NULL);
}

bn_id bn_api_visitor_id(const bn_request *request) {
    bn_id id = cookie_of(request);
    return *id.text ? id : bn_id_random();
}

/* Set by the page, the cookie needs no path: a browser takes the page's own folder, with whatever
 * prefix a proxy has added. */
bn_reply bn_api_reply_to_visitor(bn_reply reply, const bn_request *request, bn_id id) {
    if (*cookie_of(request).text) return reply;
    const char *scheme = request->headers.forwarded_proto;
    bool is_page = g_str_has_suffix(request->path, "/"),
         secure = scheme && g_str_has_prefix(scheme, "https");
    g_autofree char *path =
        is_page ? g_strdup("") : g_strconcat("; Path=/c/", request->parameters[0], NULL);
    g_autofree char *cookie = g_strconcat(COOKIE "=", id.text, path, "; HttpOnly; SameSite=Lax",
                                          secure ? "; Secure" : "", NULL);
    return bn_reply_with(reply, MHD_HTTP_HEADER_SET_COOKIE, cookie);
}

/* The address holds the secret, so it goes to no other page and no search engine. */
static bn_reply discreet(bn_reply reply) {
    return bn_reply_with(bn_reply_with(reply, "Referrer-Policy", "no-referrer"), "X-Robots-Tag",
                         "noindex");
}

static bn_reply page_of(const json_t *link) {
    const bn_web_file *file = bn_web_file_find("client/index.html");
    GString *html = g_string_new_len(file->start, file->end - file->start);
    const json_t *picture = bn_link_first_picture(link);
    g_autofree char *source =
        g_strdup_printf(" src=\"pictures/%s.preview.jpg\"", bn_json_string_at(picture, "id") ?: "");
    g_string_replace(html, FIRST_PICTURE, bn_link_picture_is_ready(picture) ? source : "", 1);
    g_autofree char *title =
        g_markup_printf_escaped("<title>%s</title>", bn_json_string_at(link, "title"));
    g_string_replace(html, "<title></title>", title, 1);
    size_t size = html->len;
    return bn_reply_bytes((bn_bytes){(uint8_t *)g_string_free(html, false), size},
                          "text/html; charset=utf-8");
}

bn_reply bn_get_client_page(bn_workspace *none, const bn_request *request) {
    if (!g_str_has_suffix(request->path, "/")) { /* The page's own URLs need the slash. */
        g_autofree char *secret = bn_percent_encode(request->parameters[0]);
        g_autofree char *page = g_strconcat("./", secret, "/", NULL);
        return discreet(bn_reply_redirect(page));
    }
    json_auto_t *link = bn_api_open_link(request, &(bn_error){0});
    if (link)
        return discreet(
            bn_api_reply_to_visitor(page_of(link), request, bn_api_visitor_id(request)));
    bn_reply gone = bn_api_web_file("client/gone.html");
    gone.status = MHD_HTTP_GONE;
    return discreet(gone);
}

/* These need no living link, since the page that says that one is dead uses them too. */
bn_reply bn_get_client_file(bn_workspace *none, const bn_request *request) {
    const char *file = strchr(request->path + strlen("/c/"), '/') + 1;
    if (!g_str_has_prefix(file, "client/") && !g_strv_contains(SHARED_FILES, file))
        return bn_reply_refusal(BN_ERR_MISSING, "This link has no such file.");
    return discreet(bn_api_web_file(file));
}

bn_reply bn_get_client_link(bn_workspace *none, const bn_request *request) {
    bn_error err;
    json_auto_t *link = bn_api_open_link(request, &err);
    return bn_reply_json_or(link ? bn_link_for_visitor(link) : NULL, &err);
}

bn_reply bn_get_client_picture(bn_workspace *none, const bn_request *request) {
    bn_error err;
    json_auto_t *link = bn_api_open_link(request, &err);
    return link ? bn_api_link_picture(request, link) : bn_reply_error(&err);
}

bn_reply bn_post_comment(bn_workspace *none, const bn_request *request) {
    bn_error err;
    json_auto_t *link = bn_api_open_link(request, &err);
    json_auto_t *changed =
        link ? bn_links_add_comment(request->services->links, bn_json_string_at(link, "id"),
                                    request->body, &err)
             : NULL;
    return bn_reply_json_or(changed ? bn_link_for_visitor(changed) : NULL, &err);
}
