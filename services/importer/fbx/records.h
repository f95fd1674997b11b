/* records.h: an FBX file as what it is, a tree of named records with values, whatever they may
 * mean. Every call takes NULL for a record that is not there. */
#pragma once

#include <glib.h>

#include "services/importer/input/list.h"
#include "services/importer/input/options.h"
#include "shared/scene/blob.h"

enum { BN_FBX_MAX_DEPTH = 32 }; /* Of records. Objects are a flat list, however they are linked. */

typedef struct {
    /* 'N' a number, 'S' text, 'R' bytes, 'T' an array as text; or the letter of a binary array's
     * items: 'b', 'i', 'l', 'f' or 'd'. */
    char type;
    bool deflated;
    uint32_t count; /* Of a binary array's items. */
    double number;
    int64_t id;          /* The number again, since a double cannot hold every id. */
    const uint8_t *data; /* Text ends in a NUL. */
    size_t size;
} bn_fbx_value;

typedef struct bn_fbx_record {
    const char *name;
    struct bn_fbx_record *child, *next;
    size_t count;
    bn_fbx_value values[];
} bn_fbx_record;

/* Borrows the file. */
typedef struct {
    const bn_import_options *options;
    bn_fbx_record *root;
    bool is_text;
    uint32_t version; /* Such as 7400; 0 if a text file does not say. */
    double unpacked_mb;

    GPtrArray *memory;
    GStringChunk *strings;
    BN_LIST(bn_fbx_value) pending; /* The values of the record that is being parsed. */
} bn_fbx_tree;

void bn_fbx_tree_init(bn_fbx_tree *tree, const bn_import_options *options);
void bn_fbx_tree_free(bn_fbx_tree *tree);

/* For the two parsers: a record with the pending values, which are then cleared. */
bn_fbx_record *bn_fbx_make_record(bn_fbx_tree *tree, const char *name, size_t length);
bn_fbx_value bn_fbx_make_text(bn_fbx_tree *tree, const char *text, size_t length);

const bn_fbx_record *bn_fbx_child(const bn_fbx_record *parent, const char *name);
const bn_fbx_record *bn_fbx_next(const bn_fbx_record *record); /* Of the same name. */

#define BN_FBX_EACH(child, parent, name)                                                           \
    for (const bn_fbx_record *(child) = bn_fbx_child(parent, name); (child);                       \
         (child) = bn_fbx_next(child))

const char *bn_fbx_text(const bn_fbx_record *record, size_t index); /* "" if absent. */
double bn_fbx_number(const bn_fbx_record *record, size_t index, double absent);

typedef struct {
    double *values; /* For free(). */
    size_t count;
} bn_fbx_array;

/* The numbers of the child called `name`; none if it is absent, or if this fails. */
bool bn_fbx_read_array(bn_fbx_tree *tree, const bn_fbx_record *parent, const char *name,
                       bn_fbx_array *out, bn_error *err);
