/* uploads.c: uploading a file in chunks. */
#include <math.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/base/fields.h"
#include "services/gateway/http/server.h"

/* In the order of bn_item_kind. */
#define KINDS "scene|environment"

static const double MAX_OFFSET = 0x1p53;

bn_reply bn_post_upload(bn_gateway *gateway, const bn_request *request) {
    static const bn_field fields[] = {{"kind", BN_FIELD_WORD, .words = KINDS, .required = true},
                                      {"name", BN_FIELD_TEXT, .required = true},
                                      {"bytes", BN_FIELD_WHOLE, 1, MAX_OFFSET, .required = true},
                                      {0}};
    bn_error err = {0};
    json_t *file = bn_fields_apply(fields, NULL, request->body, &err), *upload = NULL;
    uint64_t bytes = (uint64_t)bn_json_number_at(file, "bytes");
    if (file && bn_file_size_check(bytes, gateway->config.max_upload_mb, &err)) {
        bn_item item = {bn_word_index(KINDS, bn_json_string_at(file, "kind")),
                        bn_json_string_at(file, "name")};
        upload = bn_uploads_begin(gateway->uploads, item, bytes, &err);
    }
    json_decref(file);
    return bn_reply_json_or(upload, &err);
}

bn_reply bn_put_chunk(bn_gateway *gateway, const bn_request *request) {
    bn_error err = {0};
    double offset = 0;
    if (!bn_query_numbers(request, "offset", 0, MAX_OFFSET, &offset, 1, &err))
        return bn_reply_error(&err);
    if (offset != floor(offset)) return bn_reply_refusal(BN_ERR_INVALID, "offset must be whole");
    json_t *upload =
        bn_uploads_add(gateway->uploads, request->parameter, (uint64_t)offset, request->file, &err);
    return bn_reply_json_or(upload, &err);
}

bn_reply bn_get_upload(bn_gateway *gateway, const bn_request *request) {
    bn_error err;
    return bn_reply_json_or(bn_uploads_read(gateway->uploads, request->parameter, &err), &err);
}

bn_reply bn_delete_upload(bn_gateway *gateway, const bn_request *request) {
    bn_error err;
    return bn_reply_done_or(bn_uploads_cancel(gateway->uploads, request->parameter, &err), &err);
}
