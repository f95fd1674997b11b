#include "services/gateway/store/label.h"

#include "services/gateway/store/document.h"
#include "shared/base/version.h"

bool bn_label_read(const bn_folder *folder, bn_label *out, bn_error *err) {
    json_auto_t *label = bn_document_read(folder, BN_LABEL, NULL, err);
    if (!label) return false;
    json_int_t format = json_integer_value(json_object_get(label, "format"));
    const char *id = bn_json_string_at(label, "id");
    if (json_object_get(label, BN_LABEL_RESTORING))
        return bn_fail(err, "a restore into %s is not complete: if it was cut short, run it again",
                       folder->path);
    if (format > BN_DATA_FORMAT)
        return bn_fail(err,
                       "the data folder %s has format %lld, and Bounce " BN_VERSION " knows "
                       "formats up to %d: run a newer Bounce, or give --data another folder",
                       folder->path, format, BN_DATA_FORMAT);
    if (format < 1 || !id)
        return bn_fail(err, "%s/" BN_LABEL " is damaged: restore it, or remove it", folder->path);
    *out = (bn_label){(int)format, bn_name_of(id)};
    return true;
}

bool bn_label_write(const bn_folder *folder, const bn_label *label, bn_error *err) {
    json_auto_t *json = json_pack("{si ss}", "format", label->format, "id", label->id.text);
    return bn_document_save(folder, BN_LABEL, json, err);
}
