/* image.h: answering a request for the picture as a file.
 * Threads: the poll loop's. */
#pragma once

#include "services/direct/control/answer.h"
#include "services/direct/workspace/admission.h"

/* The workspace has not failed. */
void bn_answer_image(const bn_admission *admission, bn_direct_workspace *workspace,
                     const Bn__ImageRequest *request, bn_call *call, double now_s);
