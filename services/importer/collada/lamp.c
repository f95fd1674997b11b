#include "services/importer/collada/document.h"

void bn_dae_add_lamp(bn_dae *dae, const xmlNode *light, const char *name, const bn_affine *world) {
    const xmlNode *kind = xmlFirstElementChild(bn_xml_child(light, "technique_common"));
    bn_point color;
    if (bn_xml_is(kind, "ambient") || !bn_xml_numbers(bn_xml_child(kind, "color"), color.at, 3))
        return;
    float gain = (float)bn_xml_number(bn_xml_descendant(light, "intensity"), 1);
    Bn__Lamp *lamp =
        bn_raw_add_unitless_lamp(dae->raw, name, world, bn_scale(bn_point_narrow(color), gain));
    if (lamp && bn_xml_is(kind, "directional")) lamp->kind = BN__LAMP__KIND__DIRECTIONAL;
    if (!lamp || !bn_xml_is(kind, "spot")) return;

    /* Exporters give the whole cone. The exponent is 0 for a hard edge, and softens it from there.
     */
    lamp->kind = BN__LAMP__KIND__SPOT;
    double cone = bn_xml_number(bn_xml_child(kind, "falloff_angle"), 180);
    double core = cone * (1 - fmin(bn_xml_number(bn_xml_child(kind, "falloff_exponent"), 0), 1));
    lamp->outer_cone_deg = (float)bn_xml_number(bn_xml_descendant(light, "outer_cone"), cone) / 2;
    lamp->inner_cone_deg = (float)bn_xml_number(bn_xml_descendant(light, "inner_cone"), core) / 2;
}
