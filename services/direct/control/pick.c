#include "services/direct/control/pick.h"

#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/render/meter.h"
#include "shared/wire/spec.h"

typedef struct {
    bn_async_call async;
    bn_call *call;
    bn_prepared_scene *prepared;
    Bn__RenderSpec *spec;
    Bn__Pick *pick;
} meter_call;

static void send_pick(bn_call *call, Bn__Pick *pick) {
    Bn__Answer answer = BN__ANSWER__INIT;
    answer.pick = pick;
    bn_answer(call, &answer);
}

static void read_meter(bn_async_call *async, bn_pool *pool) {
    meter_call *self = (meter_call *)async;
    bn_estimate lux;
    if (!bn_meter_read(self->prepared, pool, self->spec, *self->pick->position, *self->pick->normal,
                       &async->cancel, &lux))
        return;
    BN_SET(self->pick, lux, (float)lux.value);
    BN_SET(self->pick, lux_error, (float)lux.error);
}

static void finish_meter(bn_async_call *async) {
    meter_call *self = (meter_call *)async;
    send_pick(self->call, self->pick);
    bn_prepared_scene_release(self->prepared);
    bn_message_free(self->spec);
    bn_message_free(self->pick);
    free(self);
}

static void pick_in(const bn_direct_workspace *workspace, const Bn__RenderSpec *spec,
                    const Bn__PickRequest *request, bn_call *call) {
    bn_prepared_scene *prepared = bn_direct_workspace_scene(workspace)->prepared;
    const Bn__Manifest *manifest = bn_prepared_scene_manifest(prepared);
    bn_pick found = {0};
    Bn__Pick pick = BN__PICK__INIT;
    pick.hit = bn_trace_pick(prepared, spec, (bn_vec2){request->x, request->y}, &found);
    Bn__Vec3 origin = bn_manifest_origin(manifest);
    Bn__Vec3 position = bn_vec3_message(origin.x + found.position.x, origin.y + found.position.y,
                                        origin.z + found.position.z);
    Bn__Vec3 normal = bn_vec3_message(found.normal.x, found.normal.y, found.normal.z);
    if (pick.hit) {
        pick.position = &position;
        pick.normal = &normal;
        pick.material = manifest->materials[found.material]->name;
        if (found.object < manifest->n_objects) pick.object = manifest->objects[found.object];
    }
    bool metered = request->has_meter ? request->meter : spec->sampling->meter;
    if (!pick.hit || !metered || !bn_spec_is_calibrated(spec)) {
        send_pick(call, &pick);
        return;
    }
    meter_call *self = bn_alloc(1, sizeof *self);
    *self = (meter_call){{read_meter, finish_meter},
                         call,
                         bn_prepared_scene_retain(prepared),
                         bn_message_clone(workspace->spec),
                         bn_message_clone(&pick)};
    bn_direct_submit(workspace->context, BN_RUN_IMAGES, &self->async);
}

void bn_answer_pick(const bn_direct_workspace *workspace, const Bn__PickRequest *request,
                    bn_call *call) {
    Bn__RenderSpec spec = *workspace->spec;
    if (request->camera) spec.camera = request->camera;
    bn_error err;
    if (!(request->x >= 0 && request->x <= 1 && request->y >= 0 && request->y <= 1))
        bn_answer_error(call, "the point must be inside the picture", false);
    else if (!bn_camera_check(spec.camera, &err))
        bn_answer_error(call, err.text, false);
    else if (!bn_direct_workspace_scene(workspace))
        bn_answer_error(
            call, bn_direct_workspace_hold_up(workspace) ?: "the scene is still loading", true);
    else
        pick_in(workspace, &spec, request, call);
}
