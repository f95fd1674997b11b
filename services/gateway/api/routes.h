/* routes.h: what the gateway serves. web/openapi.json describes the same routes. */
#pragma once

#include "services/gateway/http/route.h"

extern const bn_route bn_api_routes[];
extern const bn_route bn_metrics_routes[];
