/* fields.h: checking a JSON object against a table of its fields. */
#pragma once

#include "services/gateway/json/json.h"

typedef enum {
    BN_FIELD_WORD, /* One of `words`, and nothing else. */
    BN_FIELD_NUMBER,
    BN_FIELD_WHOLE,
    BN_FIELD_VECTOR,
    BN_FIELD_TEXT,
    BN_FIELD_OBJECT,
    BN_FIELD_READ_ONLY, /* Ignored, so that what a GET gave can be sent back. */
} bn_field_kind;

/* A table ends with a NULL name. */
typedef struct {
    const char *name;
    bn_field_kind kind;
    double min, max;   /* Of a number, inclusive. */
    const char *words; /* Allowed besides values of the kind: "on|off". */
    bool nullable;
    bool required;
} bn_field;

/* Returns a copy of `base` with the members of `changes`, or NULL if one is unknown or invalid.
 * Either object may be NULL. Numbers become integers or reals, as their fields are. */
json_t *bn_fields_apply(const bn_field *fields, const json_t *base, const json_t *changes,
                        bn_error *err);
/* The position of `word` in "a|b|c", or -1. */
int bn_word_index(const char *words, const char *word);
