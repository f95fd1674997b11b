/* A closed, single-sided mesh that faces inward shows the camera its far inside, which light from
 * outside never reaches. Where the file has no other light, its outside is shown instead. */
#include "services/importer/compile/steps.h"

static bool is_closed_and_faces_inward(const bn_raw_mesh *mesh) {
    double volume = 0, area = 0, opening[3] = {0};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = &mesh->indices[3 * i];
        bn_vec3 a = mesh->positions[corners[0]];
        bn_vec3 front = bn_cross(bn_sub(mesh->positions[corners[1]], a),
                                 bn_sub(mesh->positions[corners[2]], a));
        volume += bn_dot(bn_sub(a, mesh->positions[0]), front);
        area += bn_length(front);
        opening[0] += front.x;
        opening[1] += front.y;
        opening[2] += front.z;
    }
    /* The oriented areas of a closed surface cancel. So do a flat one's that is doubled. */
    bool closed = fabs(opening[0]) + fabs(opening[1]) + fabs(opening[2]) < 1e-3 * area;
    return closed && volume < -1e-3 * area * sqrt(area);
}

static bool has_light_that_may_be_inside(const bn_raw_scene *raw) {
    for (size_t i = 0; i < raw->lamps.count; i++)
        if (raw->lamps.items[i]->kind != BN__LAMP__KIND__DIRECTIONAL) return true;
    for (size_t i = 0; i < raw->materials.count; i++)
        if (bn_max_component(bn_rgb_or(raw->materials.items[i]->emission, bn_splat(0))) > 0)
            return true;
    return false;
}

void bn_compile_show_inside_out_meshes(bn_compiling *c) {
    bn_raw_scene *raw = c->raw;
    if (raw->exact || has_light_that_may_be_inside(raw)) return;
    bool *seen = bn_raw_alloc(raw, raw->meshes.count, sizeof *seen);
    for (size_t i = 0; i < raw->placements.count; i++) {
        const bn_placement *placement = &raw->placements.items[i];
        Bn__Material *material = raw->materials.items[placement->material];
        if (material->double_sided || material->doubled || material->unlit || seen[placement->mesh])
            continue;
        seen[placement->mesh] = true;
        if (!is_closed_and_faces_inward(&raw->meshes.items[placement->mesh])) continue;
        material->double_sided = true;
        bn_raw_note(raw, "Some closed objects are inside out, and are shown from both sides.");
    }
}
