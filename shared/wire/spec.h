/* spec.h: questions about a spec that came from a socket. */
#pragma once

#include "proto/spec.pb-c.h"
#include "shared/base/error.h"

/* Whether a renderer can trust its sizes, enums, hashes, numbers and camera. */
bool bn_spec_check(const Bn__RenderSpec *spec, bn_error *err);
/* The same for its camera and sampling alone. */
bool bn_spec_check_view(const Bn__RenderSpec *spec, bn_error *err);
/* Digests, never 0: of its scene, and of its scene under its lighting. */
uint64_t bn_spec_scene_id(const Bn__RenderSpec *spec);
uint64_t bn_spec_lit_scene_id(const Bn__RenderSpec *spec);
/* Of all that decides its samples. */
uint64_t bn_spec_samples_id(const Bn__RenderSpec *spec);
/* Whether all the light that it shows is in real units, so that it may be given in lux. */
bool bn_spec_is_calibrated(const Bn__RenderSpec *spec);
/* Its light groups, as in bn_job. */
uint32_t bn_spec_groups(const Bn__RenderSpec *spec);
/* Whether it names a file or folder right inside the scratch folder. */
bool bn_is_scratch_name(const char *name);
