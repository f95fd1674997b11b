/* progress.h: a pass queue's state as a message, so that another process can go on from it. */
#pragma once

#include "proto/checkpoint.pb-c.h"
#include "services/direct/schedule/scheduler.h"

/* Jobs that are leased count as not done. For bn_message_free; only its series are filled in. */
Bn__Checkpoint *bn_progress_of(const bn_scheduler *scheduler, const bn_pass_queue *queue);
/* Whether it could be that of a queue with this plan. */
bool bn_progress_fits(const Bn__Checkpoint *checkpoint, const bn_pass_plan *plan);
/* The checkpoint fits, and nothing has been dealt from the queue. */
void bn_progress_resume(bn_pass_queue *queue, const Bn__Checkpoint *checkpoint);
