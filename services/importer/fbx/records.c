#include "services/importer/fbx/records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "services/importer/input/number.h"

void bn_fbx_tree_init(bn_fbx_tree *tree, const bn_import_options *options) {
    *tree = (bn_fbx_tree){options, .memory = g_ptr_array_new_with_free_func(free),
                          .strings = g_string_chunk_new(1 << 16)};
    tree->root = bn_fbx_make_record(tree, "", 0);
}

void bn_fbx_tree_free(bn_fbx_tree *tree) {
    g_ptr_array_free(tree->memory, true);
    g_string_chunk_free(tree->strings);
    free(tree->pending.items);
}

bn_fbx_record *bn_fbx_make_record(bn_fbx_tree *tree, const char *name, size_t length) {
    size_t count = tree->pending.count;
    bn_fbx_record *record = bn_alloc(1, sizeof *record + count * sizeof *record->values);
    g_ptr_array_add(tree->memory, record);
    record->name = g_string_chunk_insert_len(tree->strings, name, (gssize)length);
    record->count = count;
    if (count > 0) memcpy(record->values, tree->pending.items, count * sizeof *record->values);
    tree->pending.count = 0;
    return record;
}

bn_fbx_value bn_fbx_make_text(bn_fbx_tree *tree, const char *text, size_t length) {
    return (bn_fbx_value){
        'S',
        .data = (const uint8_t *)g_string_chunk_insert_len(tree->strings, text, (gssize)length),
        .size = length};
}

static const bn_fbx_record *first_called(const bn_fbx_record *at, const char *name) {
    while (at && strcasecmp(at->name, name) != 0) at = at->next;
    return at;
}

const bn_fbx_record *bn_fbx_child(const bn_fbx_record *parent, const char *name) {
    return parent ? first_called(parent->child, name) : NULL;
}

const bn_fbx_record *bn_fbx_next(const bn_fbx_record *record) {
    return record ? first_called(record->next, record->name) : NULL;
}

static const bn_fbx_value *value_at(const bn_fbx_record *record, size_t index, char type) {
    return record && index < record->count && record->values[index].type == type
               ? &record->values[index]
               : NULL;
}

const char *bn_fbx_text(const bn_fbx_record *record, size_t index) {
    return value_at(record, index, 'S') ? (const char *)record->values[index].data : "";
}

double bn_fbx_number(const bn_fbx_record *record, size_t index, double absent) {
    return value_at(record, index, 'N') ? record->values[index].number : absent;
}

static bn_fbx_array read_text_array(const bn_fbx_value *value) {
    BN_LIST(double) numbers = {0};
    for (const char *at = (const char *)value->data;
         *(at += strspn(at, ", \t\r\n")) != '}' && *at;) {
        double number = NAN;
        if (!bn_number_read(&at, false, &number)) at += strcspn(at, ",}");
        BN_LIST_APPEND(numbers, number);
    }
    return (bn_fbx_array){numbers.items, numbers.count};
}

static double item_at(char type, const uint8_t *at) {
    union {
        int32_t i;
        int64_t l;
        float f;
        double d;
    } item;
    switch (type) {
    case 'i': return memcpy(&item, at, 4), item.i;
    case 'l': return memcpy(&item, at, 8), (double)item.l;
    case 'f': return memcpy(&item, at, 4), item.f;
    case 'd': return memcpy(&item, at, 8), item.d;
    default: return *at;
    }
}

static bool read_binary_array(bn_fbx_tree *tree, const bn_fbx_value *value, bn_fbx_array *out,
                              bn_error *err) {
    size_t width = strchr("ld", value->type) ? 8 : (strchr("if", value->type) ? 4 : 1),
           size = value->size;
    g_autofree uint8_t *inflated = NULL;
    if (value->deflated) {
        size = value->count * width;
        tree->unpacked_mb += (double)size / BN_MEGABYTE;
        if (!bn_limit_check(tree->options, BN_LIMIT_UNPACKED_MB, tree->unpacked_mb, err))
            return false;
        inflated = bn_resize(NULL, size, 1);
        if (uncompress(inflated, &size, value->data, value->size) != Z_OK) size = 0;
    }
    if (size < value->count * width)
        return bn_fail(err, "the file is damaged: an array is shorter than it says");
    *out = (bn_fbx_array){bn_resize(NULL, value->count, sizeof(double)), value->count};
    for (size_t i = 0; i < out->count; i++)
        out->values[i] = item_at(value->type, (inflated ?: value->data) + i * width);
    return true;
}

bool bn_fbx_read_array(bn_fbx_tree *tree, const bn_fbx_record *parent, const char *name,
                       bn_fbx_array *out, bn_error *err) {
    const bn_fbx_record *record = bn_fbx_child(parent, name);
    *out = (bn_fbx_array){0};
    if (!record || record->count == 0) return true;
    if (g_ascii_islower(record->values[0].type))
        return read_binary_array(tree, record->values, out, err);
    if (record->values[0].type == 'T') {
        *out = read_text_array(record->values);
        return true;
    }
    *out = (bn_fbx_array){bn_alloc(record->count, sizeof(double)), record->count};
    for (size_t i = 0; i < out->count; i++) out->values[i] = bn_fbx_number(record, i, NAN);
    return true;
}
