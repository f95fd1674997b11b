/* services.h: the gateway's parts, as the handlers that concern more than one workspace reach
 * them. */
#pragma once

#include "services/gateway/access/access.h"
#include "services/gateway/access/logouts.h"
#include "services/gateway/library/uploads.h"
#include "services/gateway/links/visitors.h"
#include "services/gateway/measure/measurements.h"
#include "services/gateway/pool/demand.h"
#include "services/gateway/stills/stills.h"
#include "services/gateway/stills/thumbnails.h"

struct bn_services {
    bn_folder *folder;
    bn_access access;
    bn_logouts *logouts;
    bn_library *library;
    bn_imports *imports;
    bn_uploads *uploads;
    bn_projects *projects;
    bn_renderer *renderer;
    bn_workspaces *workspaces;
    bn_demand *demand;
    bn_stills *stills;
    bn_view_thumbnails *view_thumbnails;
    bn_links *links;
    bn_visitors *visitors;
    bn_measurements *measurements;
    uint32_t max_upload_mb;
    uint64_t first_epoch; /* Revisions start there, so that no run repeats one. */
};
