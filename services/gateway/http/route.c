#include "services/gateway/http/route.h"

#include <string.h>

typedef struct {
    const char *start;
    size_t length;
} span;

static bool matches(const char *pattern, const char *path, span *parameter) {
    size_t fixed = strcspn(pattern, "{");
    if (!pattern[fixed]) return strcmp(pattern, path) == 0;
    if (strncmp(pattern, path, fixed) != 0) return false;
    *parameter = (span){path + fixed, strcspn(path + fixed, "/")};
    return parameter->length &&
           strcmp(strchr(pattern, '}') + 1, parameter->start + parameter->length) == 0;
}

const bn_route *bn_route_find(const bn_route *routes, bn_request *request, bn_error *err) {
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    bn_error_raise(err, BN_ERR_MISSING, BN_NO_SUCH_ROUTE);
    for (const bn_route *route = routes; route->method; route++) {
        bool same_method = strcmp(route->method, method) == 0;
        bool path_is_known = err->kind == BN_ERR_WRONG_METHOD;
        if (strcmp(route->path, "*") == 0 && same_method && !path_is_known) return route;
        span parameter = {0};
        if (!matches(route->path, request->path, &parameter)) continue;
        if (!same_method) {
            const char *start = path_is_known ? err->text : "wrong method: " BN_ALLOWED_ARE;
            bn_error_raise(err, BN_ERR_WRONG_METHOD, "%s%s%s", start, path_is_known ? ", " : "",
                           route->method);
            continue;
        }
        if (!parameter.start) return route;
        request->parameter = bn_percent_decode(parameter.start, parameter.length);
        if (request->parameter) return route;
        bn_error_raise(err, BN_ERR_INVALID, "a name in the path must be percent-encoded UTF-8");
        break;
    }
    return NULL;
}
