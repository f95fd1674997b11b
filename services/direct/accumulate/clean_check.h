/* clean_check.h: the goal of a clean picture. Passes stop at each of the counts that convergence.h
 * names, the film is judged on a runner, and the passes then go on without the cells that are
 * clean. Threads: the poll loop's. */
#pragma once

#include "proto/checkpoint.pb-c.h"
#include "services/direct/accumulate/accumulation.h"

/* Begins the check, if the accumulation is waiting for one. */
void bn_clean_check_if_due(bn_accumulation *accumulation, bn_direct_context *context,
                           uint32_t most_samples);
/* The verdicts so far. `checkpoint` owns its fields. */
void bn_clean_check_save(const bn_accumulation *accumulation, Bn__Checkpoint *checkpoint);
void bn_clean_check_resume(bn_accumulation *accumulation, const Bn__Checkpoint *checkpoint);
