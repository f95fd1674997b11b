/* A lamp shines along its model's -Y, and a camera looks along +X, unless it has a target. */
#include <string.h>

#include "services/importer/fbx/document.h"

enum { DIRECTIONAL = 1, SPOT = 2 };                                   /* LightType */
enum { BOTH_ANGLES, HORIZONTAL_ANGLE, VERTICAL_ANGLE, FOCAL_LENGTH }; /* ApertureMode */
enum { FITS_WIDTH = 2 };                                              /* GateFit */

static const double MILLIMETRES_PER_INCH = 25.4, UNITS_PER_ZOOM = 30;

/* These take -Z to where each looks. */
static const bn_affine LAMP_AXES = {{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}};
static const bn_affine CAMERA_AXES = {{{0, 0, -1}, {0, 1, 0}, {1, 0, 0}}};

static const bn_fbx_object *target_of(const bn_fbx_object *model) {
    for (size_t i = 0; i < model->inputs.count; i++)
        if (strcmp(model->inputs.items[i].property, "LookAtProperty") == 0 &&
            model->inputs.items[i].object->place)
            return model->inputs.items[i].object;
    return NULL;
}

static bn_point position_of(const bn_fbx_object *model) {
    return bn_affine_point(&model->place->world, (bn_point){0});
}

void bn_fbx_add_lamp(bn_fbx *fbx, const bn_fbx_object *model, const bn_fbx_object *light) {
    if (bn_fbx_scalar(light, "CastLight", 1) == 0) return;
    bn_affine frame = bn_affine_multiply(&model->place->world, &LAMP_AXES);
    bn_vec3 color = bn_scale(bn_point_narrow(bn_fbx_vector(light, "Color", 1)),
                             (float)bn_fbx_scalar(light, "Intensity", 100) / 100);
    Bn__Lamp *lamp = bn_raw_add_unitless_lamp(fbx->raw, model->name, &frame, color);
    if (!lamp) return;
    if (target_of(model))
        lamp->direction = bn_raw_point(
            fbx->raw, bn_point_between(position_of(model), position_of(target_of(model))));
    double type = bn_fbx_scalar(light, "LightType", 0);
    if (type == DIRECTIONAL) lamp->kind = BN__LAMP__KIND__DIRECTIONAL;
    if (type != SPOT) return;
    lamp->kind = BN__LAMP__KIND__SPOT;
    lamp->inner_cone_deg = (float)bn_fbx_scalar(light, "InnerAngle", 0) / 2;
    lamp->outer_cone_deg = (float)bn_fbx_scalar(light, "OuterAngle", 45) / 2;
}

static double yfov_deg_of(const bn_fbx_object *lens, double aspect) {
    bool has_angle = bn_fbx_property(lens, "FieldOfView");
    double angle = bn_fbx_scalar(lens, "FieldOfView", 0),
           mode = bn_fbx_scalar(lens, "ApertureMode", has_angle ? HORIZONTAL_ANGLE : FOCAL_LENGTH);
    if (mode == BOTH_ANGLES) return bn_fbx_scalar(lens, "FieldOfViewY", angle);
    if (mode == VERTICAL_ANGLE) return angle;
    if (mode == HORIZONTAL_ANGLE) return bn_yfov_deg(angle, aspect);
    double inches = bn_fbx_scalar(lens, "GateFit", 0) == FITS_WIDTH
                        ? bn_fbx_scalar(lens, "FilmWidth", NAN) / aspect
                        : bn_fbx_scalar(lens, "FilmHeight", NAN);
    return atan(inches * MILLIMETRES_PER_INCH / 2 / bn_fbx_scalar(lens, "FocalLength", NAN)) * 360 /
           M_PI;
}

static void aim_at_target(bn_fbx *fbx, const bn_fbx_object *model, Bn__Camera *camera) {
    if (!target_of(model)) return;
    camera->target = bn_raw_point(fbx->raw, position_of(target_of(model)));
    /* A camera that is turned towards its target already has its roll. Any other stands upright. */
    bn_vec3 sight = bn_normalize(bn_vec3_between(camera->position, camera->target));
    if (bn_dot(sight, bn_affine_direction(&model->place->world, bn_v3(1, 0, 0))) > 0.999f) return;
    bn_affine to_world = bn_convention_to_world(fbx->raw->convention),
              to_file = bn_affine_inverse(&to_world);
    bn_vec3 up = bn_affine_direction(&to_file, bn_v3(0, 1, 0));
    if (fabsf(bn_dot(sight, up)) > 0.999f) up = bn_affine_direction(&to_file, bn_v3(0, 0, -1));
    camera->up = bn_raw_point(fbx->raw, bn_point_of(up));
}

void bn_fbx_add_camera(bn_fbx *fbx, const bn_fbx_object *model, const bn_fbx_object *lens) {
    const bn_affine *world = &model->place->world;
    bn_affine frame = bn_affine_multiply(world, &CAMERA_AXES);
    Bn__Camera *camera = bn_raw_add_camera(fbx->raw, model->name, &frame);
    aim_at_target(fbx, model, camera);
    double aspect = bn_fbx_scalar(lens, "AspectWidth", 0) / bn_fbx_scalar(lens, "AspectHeight", 0);
    if (!isnormal(aspect)) aspect = bn_fbx_scalar(lens, "FilmAspectRatio", BN_USUAL_ASPECT);
    double yfov_deg = yfov_deg_of(lens, aspect);
    if (yfov_deg > 0) camera->yfov_deg = yfov_deg;

    camera->orthographic = bn_fbx_scalar(lens, "CameraProjectionType", 0) == 1;
    double zoom_unit =
        fbx->habits->fbx_zoom_is_width ? cbrt(fabs(bn_affine_determinant(world))) : UNITS_PER_ZOOM;
    if (camera->orthographic)
        camera->ymag = bn_fbx_scalar(lens, "OrthoZoom", 1) * zoom_unit / 2 / fmax(aspect, 1);

    /* The template's planes are nobody's choice. */
    if (bn_fbx_scalar(lens, "AutoComputeClipPanes", 0) != 0) return;
    camera->near_m =
        bn_fbx_number(bn_fbx_own_property(lens->record, "NearPlane"), BN_FBX_FIRST_VALUE, 0);
    camera->far_m =
        bn_fbx_number(bn_fbx_own_property(lens->record, "FarPlane"), BN_FBX_FIRST_VALUE, 0);
}
