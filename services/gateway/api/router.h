/* router.h: from a request to its handler: which workspace it means, and whether it may. */
#pragma once

#include "services/gateway/api/services.h"
#include "services/gateway/http/server.h"

/* What a path without /w/NAME means. */
#define BN_DEFAULT_WORKSPACE "default"

extern const bn_router bn_api_router;
extern const bn_router bn_open_router; /* Lets everyone in. */

bn_access_terms bn_router_terms(const bn_request *request);
/* Fails with BN_ERR_STALE if the query names a scene or an option that the state does not show. */
bool bn_router_check_meant(const bn_request *request, const bn_workspace_state *state,
                           bn_error *err);
/* Whether the caller has full access, or a link to the scene that the state shows. */
bool bn_router_may_see(const bn_request *request, const bn_workspace_state *state);
/* For a caller who may not. */
bn_reply bn_router_reply_away(void);
