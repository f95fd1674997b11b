/* links.c: a designer's side of the clients' links. */
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/base/fields.h"
#include "shared/base/clock.h"
#include "shared/base/limits.h"

enum { DEFAULT_HOURS = 30 * 24, MAX_HOURS = 366 * 24 };

/* A request's other fields are an order for stills. */
static const bn_field FIELDS[] = {
    {"title", BN_FIELD_NAME},
    {"hours", BN_FIELD_NUMBER, 0.0001, MAX_HOURS},
    {"walk", BN_FIELD_SWITCH},
    {"least_size", BN_FIELD_WHOLE, 1, BN_MAX_PICTURE_SIDE, .unit = "pixels"},
    {0},
};
static const char *const OWN[] = {"title", "hours", "walk", "least_size", NULL};
static const char *const LISTS[] = {"views", "options", "setups", NULL};

/* The first of a header's values, which each proxy on the way may add to. */
static char *first_of(const char *header, const char *otherwise) {
    const char *text = header ?: otherwise;
    return g_strndup(text, strcspn(text, ", "));
}

static json_t *describe(const bn_request *request, const json_t *link) {
    const bn_headers *headers = &request->headers;
    json_t *described = bn_link_for_designer(link, bn_clock_s(CLOCK_REALTIME));
    g_autofree char *scheme = first_of(headers->forwarded_proto, "http");
    g_autofree char *host = first_of(headers->forwarded_host ?: headers->host, "localhost");
    g_autofree char *prefix = first_of(headers->forwarded_prefix, "");
    g_autofree char *place =
        g_build_path("/", host, prefix, bn_json_string_at(described, "path"), NULL);
    g_autofree char *url = g_strconcat(scheme, "://", place, NULL);
    json_object_set_new(described, "url", bn_json_text(url));
    return described;
}

/* Takes over the link. */
static bn_reply reply_with(const bn_request *request, json_t *link, const bn_error *err) {
    json_auto_t *own = link;
    return bn_reply_json_or(own ? describe(request, own) : NULL, err);
}

bn_reply bn_get_links(bn_workspace *none, const bn_request *request) {
    json_auto_t *all = bn_links_all(request->services->links);
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(all); i++)
        json_array_append_new(list, describe(request, json_array_get(all, i)));
    return bn_reply_json(json_pack("{so}", "links", list));
}

bn_reply bn_get_link(bn_workspace *none, const bn_request *request) {
    bn_error err;
    return reply_with(request,
                      bn_links_find(request->services->links, request->parameters[0], &err), &err);
}

/* What the request leaves out is as in the link so far, or for a new one every saved view. */
static void complete_order(json_t *order, const json_t *own, const json_t *link,
                           const bn_workspace_state *now) {
    json_t *usual =
        link ? bn_json_pick(link, LISTS) : json_pack("{s[] s[] s[]}", "views", "options", "setups");
    const char *name = NULL;
    json_t *view = NULL;
    if (!link)
        json_object_foreach (now->scene->design.views, name, view)
            json_array_append_new(json_object_get(usual, "views"), json_string(name));
    json_object_update_missing_new(order, usual);
    if (!json_object_get(order, "spp") && !json_object_get(order, "seconds") &&
        !now->settings.target_spp)
        json_object_update_missing_new(order, json_pack("{sb}", "clean", true));
    if (json_object_get(own, "least_size"))
        json_object_set(order, "size", json_object_get(own, "least_size"));
    json_object_set_new(order, "pass", json_string("beauty"));
}

static json_t *members_of(const json_t *own, const json_t *link) {
    json_t *members = bn_json_pick(own, (const char *[]){"title", "walk", NULL});
    double hours = bn_json_number_at(own, "hours") ?: link ? 0 : DEFAULT_HOURS;
    if (hours)
        json_object_set_new(members, "expires_s",
                            json_real(bn_clock_s(CLOCK_REALTIME) + 3600 * hours));
    return members;
}

static GPtrArray *plan_pictures(bn_workspace *workspace, const bn_request *request, json_t *order,
                                const json_t *own, const json_t *link, json_t *members,
                                bn_error *err) {
    g_auto(bn_workspace_state) now = {0};
    if (!bn_api_read(workspace, request, &now, err)) return NULL;
    if (link && g_strcmp0(bn_json_string_at(link, "scene_id"), now.scene_id.text) != 0) {
        bn_error_raise(err, BN_ERR_CONFLICT,
                       "this link shows another scene, '%s': open that to update it",
                       bn_json_string_at(link, "scene"));
        return NULL;
    }
    complete_order(order, own, link, &now);
    json_object_update_new(members, bn_json_pick(order, LISTS));
    json_object_update_new(members, json_pack("{ss ss}", "scene", now.scene->name.text, "scene_id",
                                              now.scene_id.text));
    const char *name = now.scene->name.text, *dot = strrchr(name, '.');
    if (!link)
        json_object_update_missing_new(
            members, json_pack("{ss%}", "title", name,
                               dot && dot > name ? (size_t)(dot - name) : strlen(name)));
    return bn_api_plan_stills(request, &now, order, err);
}

/* A NULL link is a new one. */
static json_t *change_link(bn_workspace *workspace, const bn_request *request, const json_t *link,
                           bn_error *err) {
    json_auto_t *order = request->body ? json_copy(request->body) : json_object();
    json_auto_t *own = bn_json_take(order, OWN), *members = members_of(own, link);
    if (!bn_fields_check(FIELDS, own, err)) return NULL;
    uint32_t least_size = (uint32_t)bn_json_number_at(own, "least_size");
    g_autoptr(GPtrArray) pictures = NULL;
    if (!link || json_object_size(order) > 0 || least_size) {
        pictures = plan_pictures(workspace, request, order, own, link, members, err);
        if (!pictures) return NULL;
    }
    return bn_links_change(request->services->links, bn_json_string_at(link, "id"),
                           &(bn_link_change){members, pictures, least_size}, err);
}

bn_reply bn_post_link(bn_workspace *workspace, const bn_request *request) {
    bn_error err;
    return reply_with(request, change_link(workspace, request, NULL, &err), &err);
}

bn_reply bn_patch_link(bn_workspace *workspace, const bn_request *request) {
    const bn_services *services = request->services;
    bn_error err;
    json_auto_t *link = bn_links_find(services->links, request->parameters[0], &err);
    json_t *changed = link ? change_link(workspace, request, link, &err) : NULL;
    bn_visitors_tend(services->visitors, services->links);
    return reply_with(request, changed, &err);
}

bn_reply bn_delete_link(bn_workspace *none, const bn_request *request) {
    const bn_services *services = request->services;
    bn_error err;
    bool revoked = bn_links_revoke(services->links, request->parameters[0], &err);
    bn_visitors_tend(services->visitors, services->links);
    return bn_reply_done_or(revoked, &err);
}

bn_reply bn_delete_comment(bn_workspace *none, const bn_request *request) {
    bn_error err;
    char *const *ids = request->parameters;
    return reply_with(
        request, bn_links_remove_comment(request->services->links, ids[0], ids[1], &err), &err);
}

bn_reply bn_api_link_picture(const bn_request *request, const json_t *link) {
    g_auto(GStrv) parts = g_strsplit(request->parameters[1], ".", 3);
    if (g_strv_length(parts) != 3 || !g_str_equal(parts[2], "jpg"))
        return bn_reply_refusal(BN_ERR_MISSING, "This link has no such picture.");
    bn_error err;
    int fd = bn_links_open_picture(request->services->links, link, parts[0], parts[1], &err);
    if (fd < 0) return bn_reply_error(&err);
    bn_reply reply = bn_api_reply_unchanging(bn_reply_file(fd, "image/jpeg"));
    if (!json_object_get(request->query, "download")) return reply;
    const json_t *picture = bn_link_picture(link, parts[0]);
    g_autofree char *title =
        g_strconcat(bn_json_string_at(link, "title"), ".", NULL); /* It has no extension to cut. */
    bn_name stem =
        bn_still_name_of(title, bn_json_string_at(picture, "view"),
                         bn_json_string_at(picture, "option"), bn_json_string_at(picture, "setup"));
    g_autofree char *name = g_strconcat(stem.text, ".jpg", NULL);
    return bn_reply_as_download(reply, name);
}

bn_reply bn_get_link_picture(bn_workspace *none, const bn_request *request) {
    bn_error err;
    json_auto_t *link = bn_links_find(request->services->links, request->parameters[0], &err);
    return link ? bn_api_link_picture(request, link) : bn_reply_error(&err);
}
