/* fields.h: checking a JSON object against a table of its fields. */
#pragma once

#include "services/gateway/base/json.h"

typedef enum {
    BN_FIELD_WORD, /* One of `words`, and nothing else. */
    BN_FIELD_SWITCH,
    BN_FIELD_NUMBER,
    BN_FIELD_WHOLE,
    BN_FIELD_VECTOR,
    BN_FIELD_DIRECTION, /* A vector that is not zero. */
    BN_FIELD_TEXT,
    BN_FIELD_NAME, /* A text of 1 to BN_FIELD_NAME_BYTES bytes. */
    BN_FIELD_OBJECT,
    BN_FIELD_NAMED,     /* An object whose keys are names, of at most `max` objects. */
    BN_FIELD_READ_ONLY, /* Ignored, so that what a GET gave can be sent back. */
} bn_field_kind;

enum { BN_FIELD_NAME_BYTES = 1024 };

/* A table ends with a NULL name. */
typedef struct bn_field {
    const char *name;
    bn_field_kind kind;
    double min, max;   /* Of a number or a vector's components, inclusive. Both 0 allow any. */
    const char *words; /* Allowed besides values of the kind: "on|off". */
    bool nullable;
    bool required;
    unsigned length;                /* Of a vector, if not 3. */
    const struct bn_field *members; /* Of an object, or of each named one. NULL allows any. */
    bool (*accepts)(const char *text);

    /* For messages: "the LABEL (name) must be a number from 1 to 179UNIT", "... must be EXPECTED".
     * The label of named objects is what one of them is called. */
    const char *label, *unit, *expected;
} bn_field;

/* Whether every member is known and valid, and none that is required is missing. */
bool bn_fields_check(const bn_field *fields, const json_t *object, bn_error *err);
/* Returns a copy of `base` with the members of `changes`, or NULL if one is unknown or invalid.
 * Either object may be NULL. Its own numbers become integers or reals, as their fields are. */
json_t *bn_fields_apply(const bn_field *fields, const json_t *base, const json_t *changes,
                        bn_error *err);
/* The position of `word` in "a|b|c", or -1. */
int bn_word_index(const char *words, const char *word);
