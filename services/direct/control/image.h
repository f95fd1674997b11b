/* image.h: the picture as a file.
 * Threads: the poll loop's. */
#pragma once

#include "services/direct/control/answer.h"
#include "services/direct/workspace/workspace.h"

/* The workspace has not failed. */
void bn_answer_image(const bn_workspace *workspace, const Bn__ImageRequest *request, bn_call *call);
