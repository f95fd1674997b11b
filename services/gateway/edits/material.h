/* material.h: one material under its edit, which may be NULL. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "proto/spec.pb-c.h"
#include "services/gateway/edits/files.h"

/* For bn_message_free. */
Bn__MaterialEdit *bn_material_edited(const Bn__Material *original, const json_t *edit,
                                     bn_edits_files files);
/* Even if it is switched off. */
bool bn_material_glows(const Bn__Material *original, const json_t *edit);
json_t *bn_material_describe(const Bn__Material *original, const json_t *edit);
