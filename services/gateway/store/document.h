/* document.h: the JSON files of the data folder. One whose name has ".json" in it keeps alive every
 * original and every import whose hash it holds. */
#pragma once

#include "services/gateway/base/json.h"
#include "services/gateway/store/folder.h"

typedef bool bn_document_check(const json_t *document, bn_error *err);

/* Fails with BN_ERR_MISSING if there is none, BN_ERR_INVALID if it is damaged, and otherwise for
 * a cause that may pass. `check` may be NULL. */
json_t *bn_document_read(const bn_folder *folder, const char *name, bn_document_check *check,
                         bn_error *err);
/* For a document that its reader can do without: *out is NULL if it is absent or damaged. A damaged
 * one is renamed to NAME.damaged, so that no later save overwrites what a person could repair.
 * False if the file cannot be read now; the caller must then save none in its place. */
bool bn_document_load(const bn_folder *folder, const char *name, bn_document_check *check,
                      json_t **out, bn_error *err);
bool bn_document_save(const bn_folder *folder, const char *name, const json_t *document,
                      bn_error *err);
