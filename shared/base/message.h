/* message.h: protobuf messages as values. Every `message` is a pointer to a generated struct. */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "shared/base/file.h"

bn_bytes bn_message_pack(const void *message);
/* Returns NULL for bytes that are no such message, or that would unpack to far more memory than
 * their size suggests. Enum values and the contents of strings remain to be checked. */
void *bn_message_unpack(const ProtobufCMessageDescriptor *type, const void *data, size_t size);
/* A deep copy. */
void *bn_message_clone(const void *message);
bool bn_message_equal(const void *a, const void *b);
/* For what unpack or clone returned. Accepts NULL. */
void bn_message_free(void *message);
