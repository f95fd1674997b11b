#include "services/importer/ply/table.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "services/importer/input/number.h"
#include "services/importer/input/text.h"

#define END_OF_HEADER "end_header"

static const bn_ply_type TYPES[] = {
    {"char int8", 1, BN_PLY_SIGNED},   {"uchar uint8", 1, BN_PLY_UNSIGNED},
    {"short int16", 2, BN_PLY_SIGNED}, {"ushort uint16", 2, BN_PLY_UNSIGNED},
    {"int int32", 4, BN_PLY_SIGNED},   {"uint uint32", 4, BN_PLY_UNSIGNED},
    {"int64", 8, BN_PLY_SIGNED},       {"uint64", 8, BN_PLY_UNSIGNED},
    {"float float32", 4, BN_PLY_REAL}, {"double float64", 8, BN_PLY_REAL},
};

static const bn_ply_type *type_named(const char *name) {
    for (size_t i = 0; i < BN_COUNT(TYPES); i++)
        if (bn_text_is_among(name, TYPES[i].names)) return &TYPES[i];
    return NULL;
}

const bn_ply_property *bn_ply_property_named(const bn_ply_element *element, const char *names) {
    for (size_t i = 0; i < element->properties.count; i++)
        if (bn_text_is_among(element->properties.items[i].name, names))
            return &element->properties.items[i];
    return NULL;
}

static bool read_property(bn_ply *ply, char *rest, bn_error *err) {
    const char *type = bn_text_next_word(&rest);
    bool is_list = bn_text_is(type, "list");
    bn_ply_property property = {.length_type =
                                    is_list ? type_named(bn_text_next_word(&rest)) : NULL};
    property.type = type_named(is_list ? bn_text_next_word(&rest) : type);
    property.name = bn_text_next_word(&rest);
    if (ply->elements.count == 0 || !property.type || (is_list && !property.length_type))
        return bn_fail(err, "the property \"%.60s\" in its header has no known type or no element",
                       property.name);
    bn_ply_element *element = &ply->elements.items[ply->elements.count - 1];
    BN_LIST_APPEND(element->properties, property);
    return true;
}

static bool read_header(bn_ply *ply, bn_error *err) {
    for (char *lines = ply->header, *rest; (rest = bn_text_next_line(&lines));) {
        const char *keyword = bn_text_next_word(&rest);
        if (bn_text_is(keyword, "property") && !read_property(ply, rest, err)) return false;
        if (bn_text_is(keyword, "comment") || bn_text_is(keyword, "obj_info"))
            BN_LIST_APPEND(ply->comments, rest);
        if (bn_text_is(keyword, "format") && strcasestr(rest, "binary"))
            ply->format = strcasestr(rest, "big") ? BN_PLY_BIG_ENDIAN : BN_PLY_LITTLE_ENDIAN;
        bool garbled = strcasestr(keyword, "property") || strcasestr(keyword, "element");
        if (garbled && !bn_text_is(keyword, "property") && !bn_text_is(keyword, "element"))
            return bn_fail(err, "its header has a line that starts with \"%.40s\"", keyword);
        if (!bn_text_is(keyword, "element")) continue;
        bn_ply_element element = {bn_text_next_word(&rest)};
        element.rows = strtoull(rest, NULL, 10);
        BN_LIST_APPEND(ply->elements, element);
    }
    return true;
}

/* Where the keyword starts a line, and so is not part of a comment. */
static const char *end_of_header(const char *text) {
    const char *at = text;
    while (*at &&
           strncasecmp(at += strspn(at, " \t\r\n"), END_OF_HEADER, strlen(END_OF_HEADER)) != 0)
        at += strcspn(at, "\r\n");
    return *at ? at : NULL;
}

bool bn_ply_open(bn_ply *ply, const bn_blob *file, bn_error *err) {
    bn_bytes text = bn_text_of_file(file);
    ply->text = (char *)text.data;
    const char *end = end_of_header(ply->text);
    if (!end) return bn_fail(err, "the file is truncated or not a .ply: it has no " END_OF_HEADER);
    ply->header = g_strndup(ply->text, (size_t)(end - ply->text));
    /* A binary row may start with the byte of a line end, so only the header's own is skipped. */
    bool windows = strstr(ply->header, "\r\n") != NULL;
    end += strlen(END_OF_HEADER);
    const char *line_end = end + strspn(end, " \t");
    if (*line_end == '\r' || *line_end == '\n') end = line_end;
    end += windows && end[0] == '\r' && end[1] == '\n' ? 2 : *end != 0;
    ply->at = (const uint8_t *)end;
    ply->end = text.data + text.size;
    if (!read_header(ply, err)) return false;
    if (ply->format == BN_PLY_TEXT) return true;

    size_t left = (size_t)(ply->end - ply->at);
    ply->end = file->data + file->size;
    ply->at = left <= file->size ? ply->end - left : ply->end;
    g_clear_pointer(&ply->text, free);
    return true;
}

static bool read_value(bn_ply *ply, const bn_ply_type *type, double *out) {
    if (ply->format == BN_PLY_TEXT) return bn_numbers_read((const char **)&ply->at, out, 1) == 1;
    if (ply->end - ply->at < type->bytes) return false;
    union {
        uint64_t bits;
        float single;
        double real;
    } value = {0};
    for (int i = 0; i < type->bytes; i++)
        value.bits =
            value.bits << 8 | ply->at[ply->format == BN_PLY_BIG_ENDIAN ? i : type->bytes - 1 - i];
    ply->at += type->bytes;
    bool negative = type->kind == BN_PLY_SIGNED && value.bits >> (8 * type->bytes - 1);
    if (type->kind == BN_PLY_REAL)
        *out = type->bytes == 4 ? value.single : value.real;
    else
        *out = (double)value.bits - (negative ? ldexp(1, 8 * type->bytes) : 0);
    return true;
}

static bool read_values(bn_ply *ply, bn_ply_property *property) {
    double length = 1, value = 0;
    if (property->length_type && !read_value(ply, property->length_type, &length)) return false;
    for (property->values.count = 0; (double)property->values.count < length;) {
        if (!read_value(ply, property->type, &value)) return false;
        BN_LIST_APPEND(property->values, value);
    }
    return true;
}

bool bn_ply_next_row(bn_ply *ply, bn_ply_element *element, bn_error *err) {
    for (size_t i = 0; i < element->properties.count; i++) {
        if (read_values(ply, &element->properties.items[i])) continue;
        if (ply->format != BN_PLY_TEXT || ply->at == ply->end)
            return bn_fail(err, "the file is truncated: it ends among its \"%.60s\" rows",
                           element->name);
        return bn_fail(err, "one of its \"%.60s\" rows has \"%.*s\" where a number should be",
                       element->name,
                       (int)fmin(20, (double)strcspn((const char *)ply->at, " \r\n")), ply->at);
    }
    return true;
}

void bn_ply_close(bn_ply *ply) {
    for (size_t i = 0; i < ply->elements.count; i++) {
        bn_ply_element *element = &ply->elements.items[i];
        for (size_t k = 0; k < element->properties.count; k++)
            free(element->properties.items[k].values.items);
        free(element->properties.items);
    }
    free(ply->elements.items);
    free(ply->comments.items);
    free(ply->header);
    free(ply->text);
}
