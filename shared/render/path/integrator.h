/* integrator.h: the path tracer. A batch of samples goes through its stages together:
 *
 *     launch --> illuminate --> scatter --> advance
 *                    ^------------------------'
 */
#pragma once

#include "shared/render/path/batch.h"

/* Traces the packets, and leaves sample i of packet p in slot p * BN_PACKET + i of the planes. */
void bn_integrate(bn_batch *batch, const bn_trace_params *params, const bn_packet *packets,
                  uint32_t count);
