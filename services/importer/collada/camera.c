#include "services/importer/collada/document.h"

void bn_dae_add_camera(bn_dae *dae, const xmlNode *element, const char *name,
                       const bn_affine *world) {
    const xmlNode *lens = xmlFirstElementChild(bn_xml_child(element, "optics/technique_common"));
    if (!lens) return;
    Bn__Camera *camera = bn_raw_add_camera(dae->raw, name, world);
    camera->orthographic = bn_xml_is(lens, "orthographic");

    /* It gives the height, or else the width and perhaps the shape. */
    double aspect = bn_xml_number(bn_xml_child(lens, "aspect_ratio"), 0);
    if (!(aspect > 0)) aspect = BN_USUAL_ASPECT;
    double xmag = bn_xml_number(bn_xml_child(lens, "xmag"), aspect),
           xfov = bn_xml_number(bn_xml_child(lens, "xfov"), 0);
    camera->ymag = fabs(bn_xml_number(bn_xml_child(lens, "ymag"), xmag / aspect));
    if (xfov > 0) camera->yfov_deg = bn_yfov_deg(xfov, aspect);
    camera->yfov_deg = bn_xml_number(bn_xml_child(lens, "yfov"), 0) ?: camera->yfov_deg;

    camera->near_m = bn_xml_number(bn_xml_child(lens, "znear"), 0);
    camera->far_m = bn_xml_number(bn_xml_child(lens, "zfar"), 0);
    if (dae->habits->dae_stock_clipping && camera->near_m == 1 && camera->far_m == 1000)
        camera->near_m = camera->far_m = 0;
}
