/* commands.h: the gateway's commands. Each call ends with an Answer, now or later.
 * Threads: the poll loop's. */
#pragma once

#include "proto/control.pb-c.h"
#include "services/direct/workspace/workspaces.h"
#include "shared/wire/rpc_server.h"

/* Returns whether it changed what the status says. */
bool bn_command_obey(bn_direct_workspaces *workspaces, bn_call *call, double now_s);
