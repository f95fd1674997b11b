/* status.h: telling the gateway how things stand. */
#pragma once

#include "proto/control.pb-c.h"
#include "services/direct/farm/farm.h"
#include "services/direct/farm/own_hand.h"

Bn__WorkspaceStatus__State bn_state_of(const bn_workspace *workspace);
void bn_status_publish(const bn_workspaces *workspaces, const bn_farm *farm, const bn_own_hand *own,
                       double now_s);
