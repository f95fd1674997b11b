#include "services/gateway/edits/planes.h"

#include "services/gateway/edits/values.h"
#include "shared/base/message.h"
#include "shared/scene/sensors.h"

typedef struct {
    Bn__Vec3 center;
    bn_vec3 normal, along_width, along_depth;
    double width, depth, spacing, rotation_deg;
    double columns, rows;
} plane_values;

static plane_values values_of(const json_t *edit) {
    plane_values plane = {
        .center = bn_json_point(json_object_get(edit, "center")),
        .normal = bn_edit_direction(edit, "normal", bn_v3(0, 1, 0)),
        .width = bn_edit_number(edit, "width", 1),
        .depth = bn_edit_number(edit, "depth", 1),
        .spacing = bn_edit_number(edit, "spacing", 0.25),
        .rotation_deg = bn_edit_number(edit, "rotation_deg", 0),
    };
    plane.columns = fmax(round(plane.width / plane.spacing), 1);
    plane.rows = fmax(round(plane.depth / plane.spacing), 1);
    plane.along_width =
        bn_turned(bn_level_axis(plane.normal), bn_negate(plane.normal), plane.rotation_deg);
    plane.along_depth = bn_cross(plane.along_width, plane.normal);
    return plane;
}

bool bn_planes_check(const json_t *edits, bn_error *err) {
    double points = 0;
    const char *name = NULL;
    json_t *edit = NULL;
    json_object_foreach (json_object_get(edits, "planes"), name, edit) {
        plane_values plane = values_of(edit);
        points += plane.columns * plane.rows;
    }
    return points <= BN_MAX_SENSORS ||
           bn_fail(err,
                   "the planes would have %.0f points, and the limit is %d: choose a wider "
                   "spacing",
                   points, BN_MAX_SENSORS);
}

static Bn__Vec3 moved(Bn__Vec3 point, bn_vec3 direction, double distance) {
    return bn_vec3_message(point.x + direction.x * distance, point.y + direction.y * distance,
                           point.z + direction.z * distance);
}

Bn__Grid *bn_plane_grid(const json_t *plane) {
    plane_values p = values_of(plane);
    Bn__Vec3 zero = bn_vec3_message(0, 0, 0), normal = moved(zero, p.normal, 1);
    Bn__Vec3 corner =
        moved(moved(p.center, p.along_width, -p.width / 2), p.along_depth, -p.depth / 2);
    Bn__Vec3 column_step = moved(zero, p.along_width, p.width / p.columns);
    Bn__Vec3 row_step = moved(zero, p.along_depth, p.depth / p.rows);
    Bn__Grid grid = BN__GRID__INIT;
    grid.corner = &corner;
    grid.column_step = &column_step;
    grid.row_step = &row_step;
    grid.normal = &normal;
    grid.columns = (uint32_t)p.columns;
    grid.rows = (uint32_t)p.rows;
    return bn_message_clone(&grid);
}

json_t *bn_planes_describe(const json_t *edits) {
    json_t *described = json_array(), *edit = NULL;
    const char *name = NULL;
    json_object_foreach (json_object_get(edits, "planes"), name, edit) {
        plane_values plane = values_of(edit);
        // clang-format off
        json_array_append_new(described, json_pack("{ss so so sf sf sf sf si si so so sO? sO?}",
            "name", name,
            "center", bn_point_json(plane.center),
            "normal", bn_triple_json(plane.normal),
            "width", plane.width,
            "depth", plane.depth,
            "spacing", plane.spacing,
            "rotation_deg", plane.rotation_deg,
            "columns", (int)plane.columns,
            "rows", (int)plane.rows,
            "along_width", bn_triple_json(plane.along_width),
            "along_depth", bn_triple_json(plane.along_depth),
            "target_lux", json_object_get(edit, "target_lux"),
            "target_uniformity", json_object_get(edit, "target_uniformity")));
        // clang-format on
    }
    return described;
}
