/* scratch.h: the folders that pictures have in the scratch folder. Each is deleted on the disk's
 * runner, once what is being written there is done.
 * Threads: the poll loop's. */
#pragma once

#include "proto/spec.pb-c.h"
#include "services/direct/base/context.h"

/* Paths, which the caller frees: of the spec's checkpoint, or NULL; and of a new folder for bands
 * that no other process will want. */
char *bn_scratch_checkpoint_folder(const bn_direct_context *context, const Bn__RenderSpec *spec);
char *bn_scratch_bands_folder(const bn_direct_context *context);
/* The height of the bands in the spec's checkpoint, or 0 if it has none. */
uint32_t bn_scratch_saved_band_rows(const bn_direct_context *context, const Bn__RenderSpec *spec);

void bn_scratch_remove(bn_direct_context *context, char *path); /* Takes over `path`. */
void bn_scratch_delete_checkpoint(bn_direct_context *context, const Bn__RenderSpec *spec);
/* Deletes the bands that an earlier process left and that no checkpoint names. */
void bn_scratch_clear_bands(bn_direct_context *context);
