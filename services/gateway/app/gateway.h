/* gateway.h: the gateway's parts, wired together. Each folder uses only those below it here:
 *
 *   app/
 *   api/
 *   links/
 *   stills/  pool/
 *   workspace/            access/
 *   project/   renderer/  http/
 *   library/   edits/
 *   store/
 *   base/
 */
#pragma once

#include "services/gateway/api/services.h"

typedef struct {
    const char *data;
    const char *scene; /* Optional: a file of this machine, or the demo, to show at the start. */
    bn_address direct;
    bn_key control_key;
    const char *token; /* Or NULL. */
    bn_scaler_config scaler;
    uint32_t max_viewers, max_workspaces, max_upload_mb, scene_memory_mb, revisions;
    uint32_t stills_mb, max_visitors;
    double sleep_after_s;
    bool stills_only;
    int stop_fd; /* Becomes readable when the process should end. */
} bn_gateway_config;

typedef struct bn_gateway bn_gateway;

/* It waits for the import of the config's scene. The scene of the last run loads afterwards, so
 * that a long import keeps no probe waiting. */
bn_gateway *bn_gateway_create(const bn_gateway_config *config, bn_error *err);
const bn_services *bn_gateway_services(const bn_gateway *gateway);
void bn_gateway_await_scene(bn_gateway *gateway);

/* Does the chores whenever they are due, until asked to stop: saving, sleep and collection. */
void bn_gateway_run(bn_gateway *gateway);

/* Ends the streams and whatever waits for the direct process, so that the server can stop. */
void bn_gateway_stop(bn_gateway *gateway);
void bn_gateway_destroy(bn_gateway *gateway); /* After the server has stopped. */
