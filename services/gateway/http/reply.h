/* reply.h: an HTTP response, as a handler returns it. */
#pragma once

#include <microhttpd.h>

#include "services/gateway/base/json.h"
#include "shared/base/error.h"

/* Whoever holds a reply passes it on, or destroys its response. */
typedef struct {
    unsigned status;
    struct MHD_Response *response;
} bn_reply;

/* Each takes over what it is given. */
bn_reply bn_reply_response(struct MHD_Response *response, const char *content_type);
bn_reply bn_reply_bytes(bn_bytes bytes, const char *content_type);
bn_reply bn_reply_file(int fd, const char *content_type);
bn_reply bn_reply_json(json_t *value);
/* The value, or the err if the value is NULL. */
bn_reply bn_reply_json_or(json_t *value, const bn_error *err);
/* {}, or the err. */
bn_reply bn_reply_done_or(bool done, const bn_error *err);
bn_reply bn_reply_error(const bn_error *err);
bn_reply bn_reply_refusal(bn_error_kind kind, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bn_reply bn_reply_redirect(const char *relative_url);

/* Returns the reply with that header, in place of any other of its name but Set-Cookie. */
bn_reply bn_reply_with(bn_reply reply, const char *header, const char *value);
/* Has a browser save it under that name. */
bn_reply bn_reply_as_download(bn_reply reply, const char *name);
