/* Buffers, and views into them. */
#include <sodium.h>
#include <string.h>

#include "services/importer/gltf/document.h"

bool bn_gltf_data_uri(bn_gltf *gltf, const char *uri, bn_slice *out, bn_error *err) {
    const char *text = strcasestr(uri, ";base64,");
    if (!text) return bn_fail(err, "a data URI is not in base64");
    text += strlen(";base64,");
    size_t length = strcspn(text, "="), size = 0;
    uint8_t *data = bn_raw_alloc(gltf->raw, length / 4 + 1, 3);
    if (sodium_base642bin(data, (length / 4 + 1) * 3, text, length, " \r\n", &size, NULL,
                          sodium_base64_VARIANT_ORIGINAL_NO_PADDING) != 0)
        return bn_fail(err, "a data URI has malformed base64");
    *out = (bn_slice){data, size};
    return true;
}

static bool load_buffer(bn_gltf *gltf, const json_t *buffer, size_t index, bn_error *err) {
    const char *uri = bn_gltf_text(buffer, "uri");
    if (strncasecmp(uri, "data:", 5) == 0)
        return bn_gltf_data_uri(gltf, uri, &gltf->buffers[index], err);
    if (!*uri) {
        if (index == 0) gltf->buffers[0] = gltf->binary_chunk;
        return gltf->buffers[index].data || bn_fail(err, "buffers[%zu] has no data", index);
    }
    const bn_blob *file = bn_files_find(gltf->raw->files, uri, err);
    if (!file) return bn_fail(err, "read the buffer %.200s: %s", uri, err->text);
    gltf->buffers[index] = (bn_slice){file->data, file->size};
    return true;
}

/* The bytes that an object's buffer, byteOffset and byteLength name. */
static bool buffer_range(bn_gltf *gltf, const json_t *range, bn_slice *out, bn_error *err) {
    size_t index = bn_gltf_size(range, "buffer", BN_GLTF_NONE);
    const json_t *buffer = bn_gltf_item(gltf, "buffers", index, err);
    if (!buffer || (!gltf->buffers[index].data && !load_buffer(gltf, buffer, index, err)))
        return false;
    bn_slice whole = gltf->buffers[index];
    size_t offset = bn_gltf_size(range, "byteOffset", 0),
           size = bn_gltf_size(range, "byteLength", 0);
    if (offset + size > whole.size)
        return bn_fail(err,
                       "a view reaches past the %zu bytes of buffers[%zu], which may be truncated",
                       whole.size, index);
    *out = (bn_slice){whole.data + offset, size};
    return true;
}

static bool load_view(bn_gltf *gltf, const json_t *view, bn_slice *out, bn_error *err) {
    const json_t *compression = bn_gltf_extension(view, "EXT_meshopt_compression")
                                    ?: bn_gltf_extension(view, "KHR_meshopt_compression");
    if (!compression) return buffer_range(gltf, view, out, err);
    bn_error no_fallback;
    bn_slice packed;
    return (buffer_range(gltf, compression, &packed, err) &&
            bn_gltf_meshopt_decode(gltf, compression, packed, out, err)) ||
           buffer_range(gltf, view, out, &no_fallback);
}

bool bn_gltf_view(bn_gltf *gltf, size_t index, bn_slice *out, bn_error *err) {
    const json_t *view = bn_gltf_item(gltf, "bufferViews", index, err);
    if (!view || (!gltf->views[index].data && !load_view(gltf, view, &gltf->views[index], err)))
        return false;
    *out = gltf->views[index];
    return true;
}
