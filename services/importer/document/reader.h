/* reader.h: what the readers of a document's sections share. An error names the field that it
 * concerns; the caller adds where that is. */
#pragma once

#include <jansson.h>

#include "services/importer/raw/raw_scene.h"

typedef struct {
    bn_raw_scene *raw;
    GHashTable *parts;        /* Those opened so far: a bn_blob for each hash, as text. */
    bn_name_index *materials; /* Indices into the raw scene's, by the document's names. */
    bn_name_index *meshes;    /* The same, by their parts' hashes. */
} bn_document;

/* The part that a JSON string names. It lives as long as the raw scene. */
const bn_blob *bn_document_part(bn_document *doc, const json_t *hash, const char *field,
                                bn_error *err);

/* Lists of words are joined by '|'. */

/* Fails unless `object` is one, and has only these fields. */
bool bn_document_allow(const json_t *object, const char *fields, bn_error *err);
/* Copies those of the fields that `object` has to the message's fields of the same names, which
 * are numbers, switches, colours or vectors. */
bool bn_document_copy(bn_document *doc, const json_t *object, const char *fields, void *message,
                      bn_error *err);
/* Which of the words the field is. An absent one leaves *index as it is. */
bool bn_document_word(const json_t *object, const char *field, const char *words, int *index,
                      bn_error *err);
bool bn_document_numbers(const json_t *array, const char *field, double *out, size_t count,
                         bn_error *err);
