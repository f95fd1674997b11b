#include "services/gateway/http/reply.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shared/base/memory.h"

static const char *const COMMON_HEADERS[][2] = {
    {"Content-Security-Policy", "default-src 'self'; img-src 'self' blob:; object-src 'none'; "
                                "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

static const unsigned STATUSES[] = {
    [BN_ERR_INVALID] = 400,      [BN_ERR_UNKNOWN_CALLER] = 401, [BN_ERR_FORBIDDEN] = 403,
    [BN_ERR_MISSING] = 404,      [BN_ERR_WRONG_METHOD] = 405,   [BN_ERR_CONFLICT] = 409,
    [BN_ERR_GONE] = 410,         [BN_ERR_STALE] = 412,          [BN_ERR_TOO_LARGE] = 413,
    [BN_ERR_NOT_IMPORTED] = 422, [BN_ERR_TOO_MANY] = 429,       [BN_ERR_UNAVAILABLE] = 503,
    [BN_ERR_NOT_STORED] = 507,
};

bn_reply bn_reply_with(bn_reply reply, const char *header, const char *value) {
    const char *old = MHD_get_response_header(reply.response, header);
    if (old && strcmp(header, MHD_HTTP_HEADER_SET_COOKIE) != 0)
        MHD_del_response_header(reply.response, header, old);
    MHD_add_response_header(reply.response, header, value);
    return reply;
}

bn_reply bn_reply_response(struct MHD_Response *response, const char *content_type) {
    if (!response) abort(); /* Only memory can fail. */
    bn_reply reply = {MHD_HTTP_OK, response};
    for (size_t i = 0; i < BN_COUNT(COMMON_HEADERS); i++)
        bn_reply_with(reply, COMMON_HEADERS[i][0], COMMON_HEADERS[i][1]);
    return bn_reply_with(reply, MHD_HTTP_HEADER_CONTENT_TYPE, content_type);
}

bn_reply bn_reply_bytes(bn_bytes bytes, const char *content_type) {
    return bn_reply_response(
        MHD_create_response_from_buffer(bytes.size, bytes.data, MHD_RESPMEM_MUST_FREE),
        content_type);
}

bn_reply bn_reply_file(int fd, const char *content_type) {
    uint64_t size = (uint64_t)lseek(fd, 0, SEEK_END);
    return bn_reply_response(MHD_create_response_from_fd64(size, fd), content_type);
}

bn_reply bn_reply_as_download(bn_reply reply, const char *name) {
    g_autofree char *encoded = g_uri_escape_string(name, NULL, false);
    g_autofree char *disposition = bn_format("attachment; filename*=UTF-8''%s", encoded);
    return bn_reply_with(reply, MHD_HTTP_HEADER_CONTENT_DISPOSITION, disposition);
}

bn_reply bn_reply_json(json_t *value) {
    bn_bytes text = bn_json_print(value);
    json_decref(value);
    return bn_reply_bytes(text, "application/json");
}

bn_reply bn_reply_json_or(json_t *value, const bn_error *err) {
    return value ? bn_reply_json(value) : bn_reply_error(err);
}

bn_reply bn_reply_done_or(bool done, const bn_error *err) {
    return bn_reply_json_or(done ? json_object() : NULL, err);
}

bn_reply bn_reply_error(const bn_error *err) {
    bn_reply reply = bn_reply_json(json_pack("{so}", "error", bn_json_text(err->text)));
    reply.status = STATUSES[err->kind];
    if (err->kind == BN_ERR_UNKNOWN_CALLER) bn_reply_with(reply, "WWW-Authenticate", "Bearer");
    if (err->kind == BN_ERR_UNAVAILABLE) bn_reply_with(reply, "Retry-After", "1");
    return reply;
}

bn_reply bn_reply_refusal(bn_error_kind kind, const char *format, ...) {
    bn_error err = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err.text, sizeof err.text, format, arguments);
    va_end(arguments);
    return bn_reply_error(&err);
}

bn_reply bn_reply_redirect(const char *relative_url) {
    bn_reply reply = bn_reply_bytes((bn_bytes){0}, "text/plain");
    reply.status = MHD_HTTP_SEE_OTHER;
    return bn_reply_with(reply, MHD_HTTP_HEADER_LOCATION, relative_url);
}
