/* spec.h: questions about a spec that came from a socket. */
#pragma once

#include "proto/spec.pb-c.h"
#include "shared/base/error.h"

#define BN_LIVE_WORKSPACE "default" /* The one that is streamed. */

/* Whether a renderer can trust its sizes, enums, hashes, numbers and camera. */
bool bn_spec_check(const Bn__RenderSpec *spec, bn_error *err);
bool bn_spec_same_scene(const Bn__RenderSpec *a, const Bn__RenderSpec *b);
/* The same scene under the same lighting. */
bool bn_spec_same_lit_scene(const Bn__RenderSpec *a, const Bn__RenderSpec *b);
