/* members.h: a C struct that the API and the data folder show as a JSON object. One table gives
 * each member's name, place and valid values. */
#pragma once

#include <math.h>
#include <stddef.h>

#include "services/gateway/base/fields.h"

typedef enum {
    BN_STORED_NOWHERE, /* A field that is only checked. */
    BN_STORED_DOUBLE,  /* NaN stands for null, or for the field's one word. */
    BN_STORED_VECTOR,
    BN_STORED_WHOLE, /* 0 stands for null, if the field allows that. */
    BN_STORED_INDEX, /* Of one of the field's words. */
    BN_STORED_BOOL,
} bn_storage;

/* A table ends with a NULL name. */
typedef struct {
    bn_field field;
    size_t offset;
    bn_storage storage;
} bn_member;

/* A row for `member` of the struct `type`. The rest is a bn_field from its kind on. */
/* clang-format off */
#define BN_MEMBER(type, member, ...)                                                               \
    {{#member, __VA_ARGS__}, offsetof(type, member),                                               \
     _Generic(((type *)0)->member, double: BN_STORED_DOUBLE, double *: BN_STORED_VECTOR,           \
              uint32_t: BN_STORED_WHOLE, int: BN_STORED_INDEX, bool: BN_STORED_BOOL)}
/* clang-format on */

/* Sets the members that `changes` has; it may be NULL. A failure changes nothing. */
bool bn_members_read(const bn_member *members, const json_t *changes, void *object, bn_error *err);
json_t *bn_members_json(const bn_member *members, const void *object);

/* Sets an optional field of a protobuf message from such a double. */
#define BN_SET_UNLESS_NAN(message, field, number)                                                  \
    ((message)->has_##field = !isnan(number),                                                      \
     (message)->field = isnan(number) ? (message)->field : (number))
