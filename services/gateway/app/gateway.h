/* gateway.h: the gateway's parts, wired together.
 *
 *   http/ and access/ -> api/ -> workspace/ -> renderer/ -> the direct process
 *                                    '-> data/ -> the disk and the importer */
#pragma once

#include "services/gateway/access/access.h"
#include "services/gateway/http/route.h"
#include "services/gateway/pool/demand.h"
#include "services/gateway/stills/stills.h"
#include "services/gateway/workspace/stream.h"
#include "services/gateway/workspace/uploads.h"

typedef struct {
    const char *data;
    bn_address direct;
    bn_key control_key;
    const char *token; /* Or NULL. */
    bn_scaler_config scaler;
    uint32_t max_viewers, max_upload_mb, scene_memory_mb;
    bool stills_only;
    int stop_fd; /* Becomes readable when the process should end. */
} bn_gateway_config;

struct bn_gateway {
    bn_gateway_config config;
    bn_access access;
    bn_folder *folder;
    bn_last_run last_run;
    bn_studio studio;
    bn_workspace *workspace;
    bn_renderer *renderer;
    bn_stream *stream;
    bn_stills *stills;
    bn_demand *demand;
    bn_uploads *uploads;

    int changed_fd;         /* Readable when the workspace has something to save. */
    atomic_bool repair_due; /* The scene on show may be missing from the cache. */
    uint64_t repaired_project_epoch;
    char *file_name; /* Of the scene given at the start, in the library. */
};

/* It shows nothing until one of the next two calls. */
bn_gateway *bn_gateway_create(const bn_gateway_config *config, bn_error *err);
/* `path` is a file of this machine, or the demo. */
bool bn_gateway_show_file(bn_gateway *gateway, const char *path, bn_error *err);
void bn_gateway_show_last(bn_gateway *gateway);

/* Does the chores that are due: saving, repairing and sweeping. All on one thread. */
void bn_gateway_do_chores(bn_gateway *gateway);
/* Does them whenever they are due, until asked to stop. */
void bn_gateway_run(bn_gateway *gateway);

/* Ends the streams and whatever waits for the direct process, so that the server can stop. */
void bn_gateway_stop(bn_gateway *gateway);
void bn_gateway_destroy(bn_gateway *gateway); /* After the server has stopped. */

/* For bn_server_config. */
bool bn_gateway_admit(bn_gateway *gateway, bn_request *request, bn_access_level needs,
                      bn_error *err);
