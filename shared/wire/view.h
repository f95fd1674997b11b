/* view.h: questions about a view that came from a socket. */
#pragma once

#include "proto/view.pb-c.h"
#include "shared/base/error.h"

#define BN_LIVE_WORKSPACE "default" /* The one that is streamed. */

/* Whether a renderer can trust its sizes, enums, hashes, numbers and camera. */
bool bn_view_check(const Bn__View *view, bn_error *err);
bool bn_view_same_scene(const Bn__View *a, const Bn__View *b);
/* The same scene under the same lighting. */
bool bn_view_same_stage(const Bn__View *a, const Bn__View *b);
