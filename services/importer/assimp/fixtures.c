/* The lamps and cameras of FBX and DAE. Neither format gives lamps a unit. */
#include <assimp/version.h>
#include <string.h>

#include "services/importer/assimp/load.h"

static const float DEGREES = 180 / BN_PI;
static const float NARROWEST_HALF_WIDTH = 0.01f; /* At a distance of 1. */

static Bn__Vec3 message_of(bn_vec3 v) { return bn_vec3_message(v.x, v.y, v.z); }

static void add_lamp(bn_raw_scene *raw, const struct aiLight *light, const bn_affine *world) {
    bn_vec3 color = bn_v3(light->mColorDiffuse.r, light->mColorDiffuse.g, light->mColorDiffuse.b);
    float strength = bn_max_component(color);
    if (light->mType == aiLightSource_AMBIENT || !(strength > 0)) return;
    Bn__Lamp *lamp = bn_raw_add_lamp(raw, light->mName.data, world);
    if (light->mType == aiLightSource_DIRECTIONAL) lamp->kind = BN__LAMP__KIND__DIRECTIONAL;
    if (light->mType == aiLightSource_SPOT) lamp->kind = BN__LAMP__KIND__SPOT;
    *lamp->direction = message_of(bn_affine_direction(world, bn_vec3_of_assimp(light->mDirection)));
    *lamp->color = bn_rgb_message(bn_scale(color, 1 / strength));
    lamp->intensity = strength;
    lamp->inner_cone_deg = DEGREES * light->mAngleInnerCone / 2;
    lamp->outer_cone_deg = DEGREES * light->mAngleOuterCone / 2;
    bn_raw_note(raw, "This format gives lamps no unit, so their strength is a guess.");
}

/* assimp gives the whole angle; but from 5.3 on, half of it for FBX, whose cameras look along X. */
static float half_horizontal_angle(const struct aiCamera *lens) {
    bool halves_fbx = aiGetVersionMajor() > 5 || aiGetVersionMinor() >= 3;
    return halves_fbx && lens->mLookAt.x != 0 ? lens->mHorizontalFOV : lens->mHorizontalFOV / 2;
}

static void add_camera(bn_raw_scene *raw, const struct aiCamera *lens, const bn_affine *world) {
    Bn__Camera *camera = bn_raw_add_camera(raw, lens->mName.data, world);
    bn_point target = bn_affine_point(world, bn_point_of(bn_vec3_of_assimp(lens->mLookAt)));
    *camera->target = bn_vec3_message(target.at[0], target.at[1], target.at[2]);
    *camera->up = message_of(bn_affine_direction(world, bn_vec3_of_assimp(lens->mUp)));
    float half_width = tanf(half_horizontal_angle(lens));
    /* assimp loses the angle of a DAE camera that has no name, or no aspect as in SketchUp's. */
    if (half_width < NARROWEST_HALF_WIDTH) return;
    camera->yfov_deg =
        2 * DEGREES * atanf(half_width / (lens->mAspect > 0 ? lens->mAspect : 16.0f / 9));
}

void bn_assimp_add_fixtures(bn_raw_scene *raw, const struct aiScene *scene,
                            const struct aiNode *node, const bn_affine *world) {
    for (unsigned i = 0; i < scene->mNumLights; i++)
        if (strcmp(scene->mLights[i]->mName.data, node->mName.data) == 0)
            add_lamp(raw, scene->mLights[i], world);
    for (unsigned i = 0; i < scene->mNumCameras; i++)
        if (strcmp(scene->mCameras[i]->mName.data, node->mName.data) == 0)
            add_camera(raw, scene->mCameras[i], world);
}
