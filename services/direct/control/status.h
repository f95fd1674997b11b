/* status.h: telling the gateway how things stand.
 * Threads: the poll loop's. */
#pragma once

#include "proto/control.pb-c.h"
#include "services/direct/workers/local_executor.h"
#include "services/direct/workers/worker_server.h"

Bn__WorkspaceStatus__State bn_state_of(const bn_direct_workspace *workspace);
void bn_status_publish(const bn_direct_workspaces *workspaces, const bn_worker_server *server,
                       const bn_local_executor *local, double now_s);
