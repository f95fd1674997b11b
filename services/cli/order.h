/* order.h: the command line of `bounce render`, as the still that it asks for. */
#pragma once

#include <jansson.h>

#include "services/cli/session.h"

typedef struct {
    bn_session_config session;
    const char *output, *stats; /* `stats` may be NULL. */
    json_t *still;              /* The body of POST /api/v1/stills. */
    char image[64];             /* What to fetch of it: "image.png?pass=beauty". */
} bn_order;

/* Exits after wrong usage. The caller releases `still`. */
bn_order bn_order_parse(int argc, char **argv);
