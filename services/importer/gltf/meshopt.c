/* EXT_meshopt_compression, and as much of its KHR successor as the installed library decodes. */
#include <meshoptimizer.h>
#include <string.h>

#include "services/importer/gltf/document.h"

/* The library asserts what these two check, so they must come first. */

static bool decode(const char *mode, bn_slice packed, size_t count, size_t stride, void *out) {
    if (strcmp(mode, "ATTRIBUTES") == 0)
        return stride % 4 == 0 &&
               meshopt_decodeVertexBuffer(out, count, stride, packed.data, packed.size) == 0;
    if (stride != 2 && stride != 4) return false;
    if (strcmp(mode, "TRIANGLES") == 0)
        return count % 3 == 0 &&
               meshopt_decodeIndexBuffer(out, count, stride, packed.data, packed.size) == 0;
    return strcmp(mode, "INDICES") == 0 &&
           meshopt_decodeIndexSequence(out, count, stride, packed.data, packed.size) == 0;
}

static bool unfilter(const char *filter, size_t count, size_t stride, void *data) {
    if (strcmp(filter, "OCTAHEDRAL") == 0 && (stride == 4 || stride == 8))
        meshopt_decodeFilterOct(data, count, stride);
    else if (strcmp(filter, "QUATERNION") == 0 && stride == 8)
        meshopt_decodeFilterQuat(data, count, stride);
    else if (strcmp(filter, "EXPONENTIAL") == 0 && stride % 4 == 0)
        meshopt_decodeFilterExp(data, count, stride);
    else
        return !*filter || strcmp(filter, "NONE") == 0;
    return true;
}

bool bn_gltf_meshopt_decode(bn_gltf *gltf, const json_t *compression, bn_slice packed,
                            bn_slice *out, bn_error *err) {
    size_t count = bn_gltf_size(compression, "count", 0);
    size_t stride = bn_gltf_size(compression, "byteStride", 0);
    if (stride == 0 || stride > 256)
        return bn_fail(err, "a meshopt view has an invalid byteStride");
    gltf->unpacked_mb += (double)(count * stride) / BN_MEGABYTE;
    if (!bn_limit_check(gltf->raw->options, BN_LIMIT_UNPACKED_MB, gltf->unpacked_mb, err))
        return false;

    uint8_t *data = bn_raw_alloc(gltf->raw, count, stride);
    if (!decode(bn_gltf_text(compression, "mode"), packed, count, stride, data) ||
        !unfilter(bn_gltf_text(compression, "filter"), count, stride, data))
        return bn_fail(err,
                       "its meshopt data is damaged, or in the newer form of "
                       "KHR_meshopt_compression; export it with EXT_meshopt_compression or none");
    *out = (bn_slice){data, count * stride};
    return true;
}
