/* paint.h: edits of a material on one object, which leave its twins as they are. */
#pragma once

#include "proto/spec.pb-c.h"
#include "services/gateway/edits/files.h"

/* Adds them to the materials of a lighting that bn_message_free will free. */
void bn_paint_edit(const json_t *edits, const Bn__Manifest *manifest, bn_edits_files files,
                   Bn__Lighting *lighting);
/* Each as a material is described, with the name of its `object`. */
json_t *bn_paint_describe(const json_t *edits, const Bn__Manifest *manifest);
