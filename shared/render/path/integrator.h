/* integrator.h: the path tracer. A batch of samples goes through its stages together:
 *
 *     launch --> plan --> illuminate --> scatter --> advance
 *                   ^-----------------------------------'
 */
#pragma once

#include "shared/render/path/batch.h"

/* Traces the packets, and leaves sample i of packet p in slot p * BN_PACKET + i of the planes. */
void bn_integrate(bn_batch *batch, const bn_trace_params *params, const bn_packet *packets,
                  uint32_t count);
/* Only what camera rays see without scattering: the channels before BN_DIRECT. Ray i has slot i,
 * and `spans` is padded to whole packets. */
void bn_integrate_unscattered(bn_batch *batch, const bn_trace_params *params, const bn_span *spans,
                              uint32_t count);

/* Each thread keeps one, since clearing a new one would slow the brief jobs of a moving camera. */
bn_batch *bn_thread_batch(void);
