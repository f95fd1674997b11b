/* premix.h: applying the mixer before the tracing, for a picture that need not be mixed again. */
#pragma once

#include "proto/spec.pb-c.h"

/* Moves the display's gains into the lights, and leaves one group. The picture is the same and its
 * film smaller. bn_message_free will free the spec. */
void bn_spec_premix(Bn__RenderSpec *spec, const Bn__Manifest *manifest);
