/* Cameras, with the fields that the API gives its own. */
#include "services/importer/document/sections.h"

#define FIELDS "position|target|up|yfov_deg|ymag|shift_x|shift_y|level|f_stop|focus_m|near_m|far_m"

enum { PERSPECTIVE, ORTHOGRAPHIC, PANORAMA };

bool bn_document_camera(bn_document *doc, const char *name, const json_t *entry, bn_error *err) {
    Bn__Camera *camera = bn_raw_add_camera(doc->raw, name, &BN_AFFINE_IDENTITY);
    int projection = PERSPECTIVE;
    if (!bn_document_allow(entry, "projection|" FIELDS, err) ||
        !bn_document_word(entry, "projection", "perspective|orthographic|panorama", &projection,
                          err))
        return false;
    camera->orthographic = projection == ORTHOGRAPHIC;
    camera->panorama = projection == PANORAMA;
    return bn_document_copy(doc, entry, FIELDS, camera, err);
}
