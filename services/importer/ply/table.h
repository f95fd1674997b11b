/* table.h: a PLY file as what it is, tables of numbers, whatever they may mean. */
#pragma once

#include "services/importer/input/list.h"
#include "shared/scene/blob.h"

typedef struct {
    const char *names; /* With spaces between them. */
    int bytes;
    enum { BN_PLY_SIGNED, BN_PLY_UNSIGNED, BN_PLY_REAL } kind;
} bn_ply_type;

typedef struct {
    const char *name;
    const bn_ply_type *type, *length_type; /* The second is NULL unless it is a list. */
    BN_LIST(double) values;                /* In the row that was read last. */
} bn_ply_property;

typedef struct {
    const char *name;
    uint64_t rows;
    BN_LIST(bn_ply_property) properties;
} bn_ply_element;

typedef struct {
    BN_LIST(bn_ply_element) elements;
    BN_LIST(char *) comments;

    enum { BN_PLY_TEXT, BN_PLY_LITTLE_ENDIAN, BN_PLY_BIG_ENDIAN } format;
    char *header, *text;
    const uint8_t *at, *end;
} bn_ply;

/* Reads the header into *ply, which is zeroed. Close it whether or not this fails. */
bool bn_ply_open(bn_ply *ply, const bn_blob *file, bn_error *err);
/* Reads the next row, which must be one of this element's. */
bool bn_ply_next_row(bn_ply *ply, bn_ply_element *element, bn_error *err);
void bn_ply_close(bn_ply *ply);

/* The first with one of the names, such as "red r", or NULL. */
const bn_ply_property *bn_ply_property_named(const bn_ply_element *element, const char *names);
