#include "services/importer/document/reader.h"

#include <string.h>

#include "shared/base/memory.h"

static const bn_blob *open_part(bn_raw_scene *raw, const char *name, const bn_hash *hash,
                                bn_error *err) {
    /* Whoever keeps that folder has checked the names of its files. */
    if (raw->options->parts) {
        g_autofree char *path = g_build_filename(raw->options->parts, name, NULL);
        bn_blob *part = bn_blob_map(path, err);
        if (part) return BN_LIST_APPEND(raw->blobs, part);
        if (err->kind != BN_ERR_MISSING) return NULL;
    }
    g_autofree char *path = g_strconcat("parts/", name, NULL);
    const bn_blob *part = bn_files_find(raw->files, path, err);
    bn_hash found = part ? bn_hash_of(part->data, part->size) : (bn_hash){0};
    if (part && memcmp(&found, hash, sizeof found) == 0) return part;
    bn_error_set(err, "the part %s %s", name,
                 part ? "does not have that hash" : "is missing: send it before the document");
    return NULL;
}

const bn_blob *bn_document_part(bn_document *doc, const json_t *hash, const char *field,
                                bn_error *err) {
    const char *name = json_string_value(hash);
    bn_hash parsed;
    if (!name || strspn(name, "0123456789abcdef") != BN_HASH_TEXT - 1 ||
        !bn_hash_from_text(name, &parsed)) {
        bn_error_set(err, "%s must be a part's hash: 64 hexadecimal digits in lower case", field);
        return NULL;
    }
    const bn_blob *part = g_hash_table_lookup(doc->parts, name);
    if (part || !(part = open_part(doc->raw, name, &parsed, err))) return part;
    char *kept = bn_raw_own(doc->raw, bn_strdup(name));
    g_hash_table_insert(doc->parts, kept, (void *)part);
    BN_LIST_APPEND(doc->raw->parts, kept);
    return part;
}

static int place_among(const char *words, const char *word) {
    size_t length = strlen(word);
    for (int index = 0;; index++) {
        const char *end = strchrnul(words, '|');
        if ((size_t)(end - words) == length && memcmp(words, word, length) == 0) return index;
        if (!*end) return -1;
        words = end + 1;
    }
}

bool bn_document_allow(const json_t *object, const char *fields, bn_error *err) {
    if (!json_is_object(object)) return bn_fail(err, "it must be a JSON object");
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)object, name, value) {
        if (place_among(fields, name) < 0) return bn_fail(err, "there is no field \"%s\"", name);
    }
    return true;
}

bool bn_document_numbers(const json_t *array, const char *field, double *out, size_t count,
                         bn_error *err) {
    bool ok = json_array_size(array) == count;
    for (size_t i = 0; ok && i < count; i++) {
        ok = json_is_number(json_array_get(array, i));
        out[i] = json_number_value(json_array_get(array, i));
    }
    return ok || bn_fail(err, "%s must be %zu numbers", field, count);
}

static bool copy_field(bn_raw_scene *raw, const json_t *value,
                       const ProtobufCFieldDescriptor *field, void *to, bn_error *err) {
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        bn_point three;
        if (!bn_document_numbers(value, field->name, three.at, 3, err)) return false;
        if (field->descriptor == &bn__rgb__descriptor)
            *(Bn__Rgb **)to = bn_raw_rgb(raw, bn_point_narrow(three));
        else
            *(Bn__Vec3 **)to = bn_raw_point(raw, three);
        return true;
    }
    if (field->type == PROTOBUF_C_TYPE_BOOL) {
        *(protobuf_c_boolean *)to = json_is_true(value);
        return json_is_boolean(value) || bn_fail(err, "%s must be true or false", field->name);
    }
    if (field->type == PROTOBUF_C_TYPE_DOUBLE)
        *(double *)to = json_number_value(value);
    else
        *(float *)to = (float)json_number_value(value);
    return json_is_number(value) || bn_fail(err, "%s must be a number", field->name);
}

bool bn_document_copy(bn_document *doc, const json_t *object, const char *fields, void *message,
                      bn_error *err) {
    const ProtobufCMessageDescriptor *type = ((ProtobufCMessage *)message)->descriptor;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)object, name, value) {
        if (place_among(fields, name) < 0) continue;
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field_by_name(type, name);
        if (!copy_field(doc->raw, value, field, (char *)message + field->offset, err)) return false;
        if (field->quantifier_offset)
            *(protobuf_c_boolean *)((char *)message + field->quantifier_offset) = true;
    }
    return true;
}

bool bn_document_word(const json_t *object, const char *field, const char *words, int *index,
                      bn_error *err) {
    const json_t *value = json_object_get(object, field);
    if (!value) return true;
    *index = place_among(words, json_string_value(value) ?: "");
    return *index >= 0 || bn_fail(err, "%s must be one of %s", field, words);
}
