/* pick.h: what is under the cursor, and how much light it gets.
 * Threads: the poll loop's. */
#pragma once

#include "services/direct/control/answer.h"
#include "services/direct/workspace/workspace.h"

/* The workspace has not failed. */
void bn_answer_pick(const bn_direct_workspace *workspace, const Bn__PickRequest *request,
                    bn_call *call);
