/* meter.h: the illuminance at one point, traced for itself and not read off a picture. */
#pragma once

#include "shared/render/trace.h"
#include "shared/scene/sensors.h"

/* In lux, under the spec's bounces, seed and mix of groups. It stops at an error of 1%, or after
 * 65,536 paths. `position` is in world space. Returns false if it is cancelled. */
bool bn_meter_read(bn_prepared_scene *prepared, bn_pool *pool, const Bn__RenderSpec *spec,
                   Bn__Vec3 position, Bn__Vec3 normal, const atomic_bool *cancel, bn_estimate *out);
