/* A record is its end's offset, the count and size of its values, its name, the values, and then
 * its children up to a record of zeros. Everything is little-endian. */
#include <string.h>

#include "services/importer/fbx/parse.h"

#define MAGIC "Kaydara FBX Binary"

enum { VERSION_OFFSET = 23, WIDE_OFFSETS_VERSION = 7500 };

/* Reading past the end gives zeros, and clears `ok`. */
typedef struct {
    bn_fbx_tree *tree;
    const bn_blob *file;
    size_t at;
    bool ok;
} parsing;

bool bn_fbx_is_binary(const bn_blob *file) {
    return file->size >= strlen(MAGIC) && memcmp(file->data, MAGIC, strlen(MAGIC)) == 0;
}

static const uint8_t *take(parsing *p, uint64_t size) {
    p->ok = p->ok && size <= p->file->size - p->at;
    if (!p->ok) return NULL;
    p->at += size;
    return p->file->data + p->at - size;
}

static uint64_t take_whole(parsing *p, size_t size) {
    uint64_t whole = 0;
    const uint8_t *bytes = take(p, size);
    if (bytes) memcpy(&whole, bytes, size);
    return whole;
}

static bn_fbx_value number_of(int64_t whole) {
    return (bn_fbx_value){'N', .number = (double)whole, .id = whole};
}

static bn_fbx_value parse_value(parsing *p) {
    bn_fbx_value value = {(char)take_whole(p, 1)};
    union {
        uint64_t bits;
        float single;
        double real;
    } as;
    switch (value.type) {
    case 'B':
    case 'C':
    case 'Z': return number_of((int8_t)take_whole(p, 1));
    case 'Y': return number_of((int16_t)take_whole(p, 2));
    case 'I': return number_of((int32_t)take_whole(p, 4));
    case 'L': return number_of((int64_t)take_whole(p, 8));
    case 'F': return as.bits = take_whole(p, 4), (bn_fbx_value){'N', .number = as.single};
    case 'D': return as.bits = take_whole(p, 8), (bn_fbx_value){'N', .number = as.real};
    case 'S':
    case 'R': break;
    default:
        p->ok = p->ok && value.type && strchr("bcilfd", value.type);
        value.count = (uint32_t)take_whole(p, 4);
        value.deflated = take_whole(p, 4) == 1;
    }
    value.size = take_whole(p, 4);
    value.data = take(p, value.size);
    return p->ok && value.type == 'S'
               ? bn_fbx_make_text(p->tree, (const char *)value.data, value.size)
               : value;
}

static void parse_children(parsing *p, bn_fbx_record *parent, size_t end, int depth) {
    size_t width = p->tree->version >= WIDE_OFFSETS_VERSION ? 8 : 4;
    p->ok = p->ok && depth < BN_FBX_MAX_DEPTH;
    for (bn_fbx_record **link = &parent->child; p->ok && p->at < end; link = &(*link)->next) {
        uint64_t own_end = take_whole(p, width), count = take_whole(p, width);
        take(p, width);
        size_t length = take_whole(p, 1);
        const uint8_t *name = take(p, length);
        if (own_end == 0) return;
        for (; p->ok && count > 0; count--) {
            bn_fbx_value value = parse_value(p);
            BN_LIST_APPEND(p->tree->pending, value);
        }
        p->ok = p->ok && own_end >= p->at && own_end <= end;
        if (!p->ok) return;
        *link = bn_fbx_make_record(p->tree, (const char *)name, length);
        parse_children(p, *link, own_end, depth + 1);
        p->at = own_end;
    }
}

bool bn_fbx_parse_binary(bn_fbx_tree *tree, const bn_blob *file, bn_error *err) {
    parsing p = {tree, file, 0, true};
    take(&p, VERSION_OFFSET);
    tree->version = (uint32_t)take_whole(&p, 4);
    parse_children(&p, tree->root, file->size, 0);
    return p.ok || bn_fail(err, "the file is truncated or damaged; copy or export it again");
}
