/* draco.h: a C face for Draco's decoder. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bn_draco_mesh bn_draco_mesh;

/* NULL for damaged data. */
bn_draco_mesh *bn_draco_decode(const uint8_t *data, size_t size, uint32_t *vertex_count,
                               uint32_t *triangle_count);
void bn_draco_indices(const bn_draco_mesh *mesh, uint32_t *out);
/* Writes `width` floats a vertex: the stored values times `scale`, then 1 for any that are missing.
 * False if the mesh has no such attribute. */
bool bn_draco_attribute(bn_draco_mesh *mesh, size_t id, float scale, size_t width, float *out);
void bn_draco_destroy(bn_draco_mesh *mesh); /* Accepts NULL. */

#ifdef __cplusplus
}
#endif
