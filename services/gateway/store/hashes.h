/* hashes.h: finding what a document refers to. A reference is any word of 64 hexadecimal digits.
 * That needs no knowledge of the document, so it works on one that is damaged too. */
#pragma once

#include <glib.h>

#include "shared/base/file.h"

/* An empty set of strings, which it owns. */
GHashTable *bn_hashes_create(void);
void bn_hashes_add_from(GHashTable *hashes, bn_bytes text);
/* An absent file has none. */
bool bn_hashes_add_from_file(GHashTable *hashes, const char *path, bn_error *err);
bool bn_is_hash(const char *text); /* Accepts NULL. */
