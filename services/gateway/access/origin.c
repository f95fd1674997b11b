#include "services/gateway/access/origin.h"

#include <stdio.h>
#include <string.h>

#include "shared/base/listener.h"

/* "host:port" of "scheme://host:port". "null" has none. */
static const char *authority_of(const char *origin) {
    const char *separator = strstr(origin, "://");
    return separator ? separator + 3 : "";
}

static bool is_loopback(const char *authority) {
    bool bracketed = *authority == '[';
    size_t length = strcspn(authority + bracketed, bracketed ? "]" : ":");
    char host[64];
    snprintf(host, sizeof host, "%.*s", (int)length, authority + bracketed);
    const char *rest = authority + bracketed + length;
    if (bracketed && *rest++ != ']') return false;
    if (*rest == ':') rest += 1 + strspn(rest + 1, "0123456789");
    return !*rest && bn_host_is_loopback(host);
}

static bool is_same_host(const char *origin, const char *host) {
    return host && *host && strcasecmp(authority_of(origin), host) == 0;
}

static bool is_own(const bn_headers *headers) {
    const char *site = headers->fetch_site, *origin = headers->origin;
    /* The browser's own verdict holds behind any proxy, but it gives one only on HTTPS or
     * loopback. */
    if (site && strcmp(site, "none") != 0) return strcmp(site, "same-origin") == 0;
    return !origin || is_same_host(origin, headers->host) ||
           is_same_host(origin, headers->forwarded_host);
}

bool bn_origin_check_own(const bn_headers *headers, bn_error *err) {
    return is_own(headers) ||
           bn_refuse(err, BN_ERR_FORBIDDEN,
                     "the request's Origin is another site: use Bounce's own page, or have the "
                     "proxy pass on Host or X-Forwarded-Host");
}

bool bn_origin_check_local(const bn_headers *headers, bn_error *err) {
    bool foreign_host = headers->host && !is_loopback(headers->host);
    if (foreign_host || (headers->origin && !is_loopback(authority_of(headers->origin))))
        return bn_refuse(err, BN_ERR_FORBIDDEN,
                         "the request's %s is not this machine: use localhost, or start Bounce "
                         "with --token-file",
                         foreign_host ? "Host" : "Origin");
    return !headers->origin || bn_origin_check_own(headers, err);
}
