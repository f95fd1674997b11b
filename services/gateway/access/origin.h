/* origin.h: telling our own page from another site's that runs in the same browser.
 * Both checks leave *err alone unless they refuse. */
#pragma once

#include "services/gateway/http/request.h"

/* Whether the request comes from our own page, or from no page at all. */
bool bn_origin_check_own(const bn_headers *headers, bn_error *err);
/* For a gateway without a token: whether Host and Origin name this machine. A site can point its
 * own name at 127.0.0.1, and then counts as the same origin. */
bool bn_origin_check_local(const bn_headers *headers, bn_error *err);
