#include "services/gateway/http/route.h"

#include <assert.h>
#include <glib.h>
#include <string.h>

typedef struct {
    const char *start;
    size_t length;
} span;

static bool matches(const char *pattern, const char *path, span parameters[BN_MAX_PARAMETERS]) {
    for (size_t count = 0;; count++) {
        size_t fixed = strcspn(pattern, "{");
        if (!pattern[fixed]) return strcmp(pattern, path) == 0;
        if (strncmp(pattern, path, fixed) != 0) return false;
        assert(count < BN_MAX_PARAMETERS);
        parameters[count] = (span){path + fixed, strcspn(path + fixed, "/")};
        if (!parameters[count].length) return false;
        path += fixed + parameters[count].length;
        pattern = strchr(pattern, '}') + 1;
    }
}

static bool decode(const span parameters[BN_MAX_PARAMETERS], bn_request *request, bn_error *err) {
    for (size_t i = 0; i < BN_MAX_PARAMETERS && parameters[i].start; i++) {
        request->parameters[i] = bn_percent_decode(parameters[i].start, parameters[i].length);
        if (!request->parameters[i])
            return bn_fail(err, "a name in the path must be percent-encoded UTF-8");
    }
    return true;
}

const bn_route *bn_route_find(const bn_route *routes, bn_request *request, bn_error *err) {
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    char *allowed = request->allowed;
    for (const bn_route *route = routes; route->method; route++) {
        bool same_method = strcmp(route->method, method) == 0;
        if (strcmp(route->path, "*") == 0 && same_method && !*allowed) return route;
        span parameters[BN_MAX_PARAMETERS] = {0};
        if (!matches(route->path, request->path, parameters)) continue;
        if (same_method) return decode(parameters, request, err) ? route : NULL;
        if (*allowed) g_strlcat(allowed, ", ", sizeof request->allowed);
        g_strlcat(allowed, route->method, sizeof request->allowed);
    }
    if (*allowed)
        bn_error_raise(err, BN_ERR_WRONG_METHOD, "wrong method: use %s", allowed);
    else
        bn_error_raise(err, BN_ERR_MISSING, BN_NO_SUCH_ROUTE);
    return NULL;
}
