/* The IES and EULUMDAT readers. What they accept must pass a renderer's check, and light a point.
 */
#include <stdlib.h>

#include "services/importer/photometry/photometry.h"
#include "shared/base/message.h"
#include "shared/render/light/lamp.h"
#include "shared/scene/profile.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bn_blob *file = blob_of(data, size);
    json_auto_t *report = json_object();
    bn_bytes packed;
    bn_error err;
    if (bn_photometry_compile(file, report, &packed, &err)) {
        bn_blob *blob = bn_blob_adopt(packed);
        Bn__Profile *profile = bn_profile_open(blob, &err);
        if (!profile || !json_object_get(report, "polar")) abort();
        if (!isfinite(bn_lamp_profile_make(profile).bounds.intensity)) abort();
        bn_message_free(profile);
        bn_blob_release(blob);
    }
    bn_blob_release(file);
    return 0;
}
