#include "shared/base/message.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"

/* A manifest of bare materials, our worst case, unpacks to about 16 times its size. */
enum { BUDGET_BASE = 1 << 16, BUDGET_PER_BYTE = 32 };

static void *take_from_budget(void *budget, size_t size) {
    size_t *left = budget;
    if (size > *left) return NULL;
    *left -= size;
    return malloc(size);
}

static void give_back(void *budget, void *memory) { free(memory); }

bn_bytes bn_message_pack(const void *message) {
    bn_bytes bytes = {.data = bn_resize(NULL, protobuf_c_message_get_packed_size(message), 1)};
    bytes.size = protobuf_c_message_pack(message, bytes.data);
    return bytes;
}

void *bn_message_unpack(const ProtobufCMessageDescriptor *type, const void *data, size_t size) {
    size_t budget = BUDGET_BASE + BUDGET_PER_BYTE * size;
    ProtobufCAllocator allocator = {take_from_budget, give_back, &budget};
    return protobuf_c_message_unpack(type, &allocator, size, data);
}

void *bn_message_clone(const void *message) {
    const ProtobufCMessage *base = message;
    bn_bytes bytes = bn_message_pack(message);
    void *clone = protobuf_c_message_unpack(base->descriptor, NULL, bytes.size, bytes.data);
    assert(clone && "a required field is missing");
    free(bytes.data);
    return clone;
}

bool bn_message_equal(const void *a, const void *b) {
    bn_bytes first = bn_message_pack(a), second = bn_message_pack(b);
    bool equal = first.size == second.size && memcmp(first.data, second.data, first.size) == 0;
    free(first.data);
    free(second.data);
    return equal;
}

void bn_message_free(void *message) {
    if (message) protobuf_c_message_free_unpacked(message, NULL);
}
