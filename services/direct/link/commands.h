/* commands.h: the gateway's commands. Each call ends with an Answer, now or later.
 * Threads: the poll loop's. */
#pragma once

#include "proto/control.pb-c.h"
#include "services/direct/workspace/workspaces.h"
#include "shared/wire/rpc_server.h"

/* Returns whether it changed what the status says. */
bool bn_command_obey(bn_workspaces *workspaces, bn_call *call, double now_s);

/* The two questions (pick.c and image.c), about a workspace that has not failed. */
void bn_answer_pick(const bn_workspace *workspace, const Bn__PickRequest *request, bn_call *call);
void bn_answer_image(const bn_workspace *workspace, const Bn__ImageRequest *request, bn_call *call);

void bn_answer(bn_call *call, Bn__Answer *answer); /* Fills in the protocol. */
/* `passing` tells the gateway to ask again. */
void bn_answer_error(bn_call *call, const char *cause, bool passing);
