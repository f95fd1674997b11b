/* uploads.h: what becomes of a file that has arrived. */
#pragma once

#include "services/gateway/api/services.h"

/* Its context is the bn_services. */
bn_arrival_handler bn_api_receive;
