/* step.h: moving a visitor through the room, at one height and never through a wall. The gateway
 * does it, since the rays that it takes would tell a visitor the model's shape.
 * Each call waits for the direct process. */
#pragma once

#include "services/gateway/workspace/workspace.h"

/* Towards what is seen at that point of the picture, from 0 to 1 from its top left. */
bool bn_step_towards(bn_workspace *workspace, double x, double y, bn_error *err);
/* Along the heading; backwards if negative. */
bool bn_step_forward(bn_workspace *workspace, double metres, bn_error *err);
