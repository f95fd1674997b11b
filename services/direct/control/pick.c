#include "services/direct/control/pick.h"

#include "shared/render/trace.h"
#include "shared/wire/spec.h"

enum { METER_REACH_PX = 2 };

static bn_vec3 scattered_light(const bn_film *film, size_t pixel) {
    return bn_add(
        bn_film_mean(film, BN_DIRECT, pixel),
        bn_add(bn_film_mean(film, BN_DIFFUSE, pixel), bn_film_mean(film, BN_GLOSSY, pixel)));
}

/* The mean of the pixels around that show the same surface, since one alone is noisy. */
static float read_lux(const bn_accumulation *accumulation, bn_vec2 point) {
    const bn_guides *guides = accumulation->guides;
    int width = (int)accumulation->film->width, height = (int)accumulation->film->height;
    int x = (int)bn_min(point.x * (float)width, (float)width - 1);
    int y = (int)bn_min(point.y * (float)height, (float)height - 1);
    size_t centre = (size_t)y * width + x;
    float total = 0, count = 0;
    for (int row = y - METER_REACH_PX; row <= y + METER_REACH_PX; row++)
        for (int column = x - METER_REACH_PX; column <= x + METER_REACH_PX; column++) {
            if (row < 0 || row >= height || column < 0 || column >= width) continue;
            size_t pixel = (size_t)row * width + column;
            bool alike =
                bn_dot(bn_planes_get(guides->normal, pixel),
                       bn_planes_get(guides->normal, centre)) > 0.98f &&
                fabsf(guides->depth[pixel] - guides->depth[centre]) < 0.1f * guides->depth[centre];
            if (!alike && pixel != centre) continue;
            total += bn_luminance(scattered_light(accumulation->film, pixel));
            count++;
        }
    return BN_PI * total / count;
}

static void send_pick(const bn_direct_workspace *workspace, const Bn__RenderSpec *spec,
                      bn_vec2 point, bool metered, bn_call *call) {
    const Bn__Manifest *manifest =
        bn_prepared_scene_manifest(bn_direct_workspace_scene(workspace)->prepared);
    bn_pick found = {0};
    Bn__Pick pick = BN__PICK__INIT;
    pick.hit = bn_trace_pick(bn_direct_workspace_scene(workspace)->prepared, spec, point, &found);
    Bn__Vec3 origin = bn_manifest_origin(manifest);
    Bn__Vec3 position = bn_vec3_message(origin.x + found.position.x, origin.y + found.position.y,
                                        origin.z + found.position.z);
    Bn__Vec3 normal = bn_vec3_message(found.normal.x, found.normal.y, found.normal.z);
    if (pick.hit) {
        pick.position = &position;
        pick.normal = &normal;
        pick.material = manifest->materials[found.material]->name;
        if (found.object < manifest->n_objects) pick.object = manifest->objects[found.object];
        if (metered) BN_SET(&pick, lux, read_lux(bn_render_whole(workspace->render), point));
    }
    Bn__Answer answer = BN__ANSWER__INIT;
    answer.pick = &pick;
    bn_answer(call, &answer);
}

void bn_answer_pick(const bn_direct_workspace *workspace, const Bn__PickRequest *request,
                    bn_call *call) {
    Bn__RenderSpec spec = *workspace->spec;
    if (request->camera) spec.camera = request->camera;
    bool metered = spec.sampling->meter && !request->camera;
    const bn_accumulation *accumulation = bn_render_whole(workspace->render);
    bn_error err;
    if (!(request->x >= 0 && request->x <= 1 && request->y >= 0 && request->y <= 1))
        bn_answer_error(call, "the point must be inside the picture", false);
    else if (!bn_camera_check(spec.camera, &err))
        bn_answer_error(call, err.text, false);
    else if (!bn_direct_workspace_scene(workspace))
        bn_answer_error(
            call, bn_direct_workspace_hold_up(workspace) ?: "the scene is still loading", true);
    else if (metered && !(accumulation && bn_accumulation_has_picture(accumulation)))
        bn_answer_error(call, "the light has not been measured yet", true);
    else
        send_pick(workspace, &spec, (bn_vec2){request->x, request->y}, metered, call);
}
