/* lamp.h: one lamp under its edit. `original` is NULL for an added lamp, and `edit` for one that
 * is not edited. */
#pragma once

#include "services/gateway/edits/files.h"

/* For bn_message_free. */
Bn__Lamp *bn_lamp_edited(const char *name, const Bn__Lamp *original, const json_t *edit,
                         bn_edits_files files);
json_t *bn_lamp_describe(const char *name, const Bn__Lamp *original, const json_t *edit,
                         bn_edits_files files);
