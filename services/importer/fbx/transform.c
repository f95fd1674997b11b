/* A model's transform, with the pivots and offsets that FBX took over from Maya. */
#include "services/importer/fbx/document.h"

/* InheritType: what becomes of the parent's scale. */
enum { SCALES_ALONG_CHILD_AXES, SCALES_AS_A_MATRIX, DOES_NOT_SCALE };

static void append(bn_affine *outer, bn_affine inner) {
    *outer = bn_affine_multiply(outer, &inner);
}

static bn_point negated(bn_point p) { return bn_point_between(p, (bn_point){0}); }

static bn_point times(bn_point a, bn_point b) {
    return (bn_point){{a.at[0] * b.at[0], a.at[1] * b.at[1], a.at[2] * b.at[2]}};
}

/* The first axis of an order turns first. */
static bn_affine euler(bn_point degrees, double order) {
    static const char *const ORDERS[] = {"xyz", "xzy", "yzx", "yxz", "zxy", "zyx"};
    uint32_t index = bn_index_of(order);
    const char *axes = ORDERS[index < BN_COUNT(ORDERS) ? index : 0];
    bn_affine turn = BN_AFFINE_IDENTITY;
    for (int i = 2; i >= 0; i--) {
        int axis = axes[i] - 'x';
        if (degrees.at[axis] != 0)
            append(&turn, bn_affine_rotation((bn_point){{axis == 0, axis == 1, axis == 2}},
                                             degrees.at[axis]));
    }
    return turn;
}

static bn_affine rotation_of(const bn_fbx_object *model) {
    bn_point own = bn_fbx_vector(model, "Lcl Rotation", 0);
    if (bn_fbx_scalar(model, "RotationActive", 1) == 0) return euler(own, 0);
    bn_affine turn = euler(bn_fbx_vector(model, "PreRotation", 0), 0),
              after = euler(bn_fbx_vector(model, "PostRotation", 0), 0);
    append(&turn, euler(own, bn_fbx_scalar(model, "RotationOrder", 0)));
    append(&turn, bn_affine_inverse(&after));
    return turn;
}

/* All but the scale itself, which comes first. */
static bn_affine unscaled_transform(const bn_fbx_object *model, bn_point scale) {
    bn_point pivot = bn_fbx_vector(model, "RotationPivot", 0),
             scale_pivot = bn_fbx_vector(model, "ScalingPivot", 0);
    bn_affine local = bn_affine_translation(bn_fbx_vector(model, "Lcl Translation", 0));
    append(&local, bn_affine_translation(bn_fbx_vector(model, "RotationOffset", 0)));
    append(&local, bn_affine_translation(pivot));
    append(&local, rotation_of(model));
    append(&local, bn_affine_translation(negated(pivot)));
    append(&local, bn_affine_translation(bn_fbx_vector(model, "ScalingOffset", 0)));
    append(&local, bn_affine_translation(bn_point_between(times(scale, scale_pivot), scale_pivot)));
    return local;
}

bn_fbx_place bn_fbx_place_of(const bn_fbx_object *model, const bn_fbx_place *parent) {
    bn_fbx_place place = {.unscaled = parent->world,
                          .scale = bn_fbx_vector(model, "Lcl Scaling", 1)};
    bn_affine local = unscaled_transform(model, place.scale);
    double inheritance = bn_fbx_scalar(model, "InheritType", SCALES_AS_A_MATRIX);
    if (inheritance == SCALES_ALONG_CHILD_AXES || inheritance == DOES_NOT_SCALE) {
        place.unscaled = parent->unscaled;
        for (int axis = 0; axis < 3; axis++) local.m[axis][3] *= parent->scale.at[axis];
    }
    if (inheritance == SCALES_ALONG_CHILD_AXES) place.scale = times(place.scale, parent->scale);
    append(&place.unscaled, local);
    place.world = place.unscaled;
    append(&place.world, bn_affine_scaling(place.scale));
    return place;
}

bn_affine bn_fbx_geometric_transform(const bn_fbx_object *model) {
    bn_affine transform = bn_affine_translation(bn_fbx_vector(model, "GeometricTranslation", 0));
    append(&transform, euler(bn_fbx_vector(model, "GeometricRotation", 0), 0));
    append(&transform, bn_affine_scaling(bn_fbx_vector(model, "GeometricScaling", 1)));
    return transform;
}
