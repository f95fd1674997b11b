/* trace.h: all the rays that Bounce casts. In each call, `prepared` was created for the scene and
 * lighting of `spec`, whose camera passes bn_camera_check. A call uses the whole pool, and returns
 * false within a few milliseconds of `cancel` (may be NULL) becoming true. */
#pragma once

#include <stdatomic.h>

#include "shared/base/pool.h"
#include "shared/film/guides.h"
#include "shared/film/job.h"
#include "shared/render/prepared_scene.h"

/* Writes the job's bn_job_floats sums, all finite. Unless the job is a preview or a draft, a sample
 * depends only on its pixel, its number and the spec: not on the tile, the threads, or whether its
 * halves are traced together, which is the cheaper way. */
bool bn_trace_job(bn_prepared_scene *prepared, bn_pool *pool, const Bn__RenderSpec *spec,
                  const bn_job *job, const atomic_bool *cancel, float *sums);

/* Before a view's first job, a few thousand paths find its openings and its bright places. That is
 * a function of the spec, so a process that is not told does it for itself, with the same result.
 * A draft does not wait for it, and uses what is known of a view nearby. */

/* Whether the job is traced with what is learned for this very view. */
bool bn_trace_learns(const Bn__RenderSpec *spec, const bn_job *job);
/* Returns that, as some kilobytes; or nothing if it is cancelled. */
bn_bytes bn_trace_learn(bn_prepared_scene *prepared, bn_pool *pool, const Bn__RenderSpec *spec,
                        const atomic_bool *cancel);
/* Takes them from another process. Returns false, and ignores them, if they are not valid. */
bool bn_trace_adopt(bn_prepared_scene *prepared, const Bn__RenderSpec *spec, const uint8_t *data,
                    size_t size);

/* Fills the guides, and their camera, at the size that they were created with. */
bool bn_trace_guides(bn_prepared_scene *prepared, bn_pool *pool, const Bn__RenderSpec *spec,
                     const atomic_bool *cancel, bn_guides *guides);

/* The same for the camera that they already have, such as that of a view of some rows. */
bool bn_trace_guide_rows(bn_prepared_scene *prepared, bn_pool *pool, const Bn__RenderSpec *spec,
                         const atomic_bool *cancel, bn_guides *guides);

typedef struct {
    bn_vec3 position, normal; /* In local space; the normal faces the camera. */
    uint32_t material;        /* Index into the manifest's. */
    uint32_t object;          /* Likewise. */
} bn_pick;

/* The first surface, glass included, at a point of the picture from (0, 0) to (1, 1), if any. */
bool bn_trace_pick(bn_prepared_scene *prepared, const Bn__RenderSpec *spec, bn_vec2 point,
                   bn_pick *out);
