#include "services/gateway/api/router.h"

#include <string.h>

#include "services/gateway/workspace/opening.h"
#include "shared/base/clock.h"

enum { SCENE_WAIT_S = 10 };

static bool is_void(const void *context, const bn_grant *grant) {
    const bn_services *services = context;
    if (grant->level == BN_ACCESS_FULL)
        return bn_logouts_have(services->logouts, grant->subject.text);
    g_auto(bn_item) scene = {0};
    return !bn_library_find_id(services->library, BN_ITEM_SCENE, grant->subject.text, &scene,
                               &(bn_error){0});
}

static const char *workspace_of(const bn_request *request) {
    return request->workspace_name ? request->workspace_name : BN_DEFAULT_WORKSPACE;
}

bn_access_terms bn_router_terms(const bn_request *request) {
    return (bn_access_terms){&request->services->access, workspace_of(request),
                             bn_clock_s(CLOCK_REALTIME), is_void, request->services};
}

bool bn_router_check_meant(const bn_request *request, const bn_workspace_state *state,
                           bn_error *err) {
    const char *scene = bn_json_string_at(request->query, "scene");
    const char *option = bn_json_string_at(request->query, "option");
    bool other_scene = scene && strcmp(scene, state->scene_id.text) != 0;
    return (!other_scene && (!option || strcmp(option, state->option.text) == 0)) ||
           bn_refuse(err, BN_ERR_STALE,
                     "somebody has opened another %s in this workspace, so nothing was changed",
                     other_scene ? "scene" : "option");
}

bool bn_router_may_see(const bn_request *request, const bn_workspace_state *state) {
    return request->grant.level != BN_ACCESS_VIEW ||
           strcmp(request->grant.subject.text, state->scene_id.text) == 0;
}

bn_reply bn_router_reply_away(void) {
    bn_reply reply = bn_reply_json(
        json_pack("{ss sb}", "error", "this link's scene is not on show just now", "away", true));
    reply.status = MHD_HTTP_UNAUTHORIZED;
    return bn_reply_with(reply, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
}

static bool find_workspace(const bn_route *route, bn_request *request, bn_error *err) {
    if (!route || route->scope == BN_SCOPE_SERVER) return true;
    request->workspace =
        bn_workspaces_find(request->services->workspaces, workspace_of(request), err);
    if (!request->workspace) return false;
    g_auto(bn_workspace_state) now = bn_workspace_read(request->workspace);
    request->keeps_awake = route->scope >= BN_SCOPE_WAKE && bn_router_may_see(request, &now);
    if (!request->keeps_awake) return true;
    bn_workspace_begin_request(request->workspace);
    request->must_wait = bn_workspace_wake(request->workspace) && route->scope == BN_SCOPE_SCENE;
    return true;
}

static bool admit(const bn_route *route, bn_request *request, bn_error *err) {
    bn_access_terms terms = bn_router_terms(request);
    return bn_access_admit(&terms, request, route ? route->needs : BN_ACCESS_VIEW, err) &&
           find_workspace(route, request, err);
}

static bn_reply serve(const bn_route *route, const bn_request *request) {
    if (!request->workspace) return route->handle(NULL, request);
    if (request->must_wait) bn_workspace_await(request->workspace, SCENE_WAIT_S);
    g_auto(bn_workspace_state) now = bn_workspace_read(request->workspace);
    if (!bn_router_may_see(request, &now)) return bn_router_reply_away();
    bn_error err;
    if (!bn_router_check_meant(request, &now, &err)) return bn_reply_error(&err);
    bn_workspace_state_clear(&now);
    return route->handle(request->workspace, request);
}

static void finish(bn_request *request) {
    if (request->keeps_awake) bn_workspace_end_request(request->workspace);
    bn_workspace_release(g_steal_pointer(&request->workspace));
}

const bn_router bn_api_router = {admit, serve, finish};
const bn_router bn_open_router = {find_workspace, serve, finish};
