#include "services/importer/document/document.h"

#include <string.h>

#include "services/importer/compile/memo.h"
#include "services/importer/document/sections.h"

enum { FORMAT = 1 };

static bool read_section(bn_document *doc, const json_t *root, const char *section,
                         bn_entry_reader *read, bn_error *err) {
    json_t *entries = json_object_get(root, section), *entry = NULL;
    if (entries && !json_is_object(entries))
        return bn_fail(err, "%s must be a JSON object, with an entry for each name", section);
    const char *name = NULL;
    json_object_foreach (entries, name, entry) {
        if (read(doc, name, entry, err)) continue;
        bn_error_prefix(err, "%s \"%s\"", section, name);
        return false;
    }
    return true;
}

static bool read_sections(bn_document *doc, const json_t *root, bn_error *err) {
    double format = json_number_value(json_object_get(root, "format"));
    if (format > FORMAT)
        return bn_fail(err, "the document has format %g, and this Bounce reads %d: upgrade it",
                       format, FORMAT);
    if (format != FORMAT) return bn_fail(err, "a scene document needs \"format\": %d", FORMAT);
    return bn_document_allow(root, "format|objects|materials|lamps|cameras|environment", err) &&
           read_section(doc, root, "materials", bn_document_material, err) &&
           bn_document_meshes(doc, json_object_get(root, "objects"), err) &&
           read_section(doc, root, "objects", bn_document_object, err) &&
           read_section(doc, root, "lamps", bn_document_lamp, err) &&
           read_section(doc, root, "cameras", bn_document_camera, err) &&
           bn_document_environment(doc, json_object_get(root, "environment"), err);
}

bool bn_document_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err) {
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    size_t skipped = file->size >= 3 && memcmp(file->data, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    json_error_t cause;
    json_t *root = json_loadb((const char *)file->data + skipped, file->size - skipped,
                              JSON_DECODE_INT_AS_REAL, &cause);
    if (!root) return bn_fail(err, "line %d is not JSON: %s", cause.line, cause.text);
    raw->exact = true;
    raw->unit_origin = BN_UNIT_DECLARED;
    bn_memo_prune(raw->options->store);
    bn_document doc = {raw, g_hash_table_new(g_str_hash, g_str_equal), bn_name_index_create(),
                       bn_name_index_create()};
    bool ok = read_sections(&doc, root, err);
    bn_name_index_destroy(doc.meshes);
    bn_name_index_destroy(doc.materials);
    g_hash_table_destroy(doc.parts);
    json_decref(root);
    return ok;
}
