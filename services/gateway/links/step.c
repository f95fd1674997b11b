#include "services/gateway/links/step.h"

#include <math.h>

#include "shared/base/message.h"

static const double WALL_GAP_M = 0.5, STEP_INTO_THE_VOID_M = 2;
static const double FLOOR_SLOPE = 0.7; /* The least upward part of a floor's normal. */

/* A level move, in metres. */
typedef struct {
    double x, z;
} offset;

static double length_of(offset way) { return hypot(way.x, way.z); }

static offset with_length(offset way, double length) {
    double scale = length_of(way) > 0 ? length / length_of(way) : 0;
    return (offset){way.x * scale, way.z * scale};
}

static offset heading_of(const bn_viewpoint *camera) {
    return (offset){camera->target[0] - camera->position[0],
                    camera->target[2] - camera->position[2]};
}

/* Through `camera`, or the workspace's if that is NULL. For bn_message_free. */
static Bn__Answer *pick(bn_workspace *workspace, const bn_viewpoint *camera, double x, double y,
                        bn_error *err) {
    Bn__PickRequest request = BN__PICK_REQUEST__INIT;
    request.workspace = (char *)bn_workspace_name(workspace);
    request.x = (float)x, request.y = (float)y;
    request.camera = camera ? bn_viewpoint_message(camera) : NULL;
    Bn__Command command = BN__COMMAND__INIT;
    command.action_case = BN__COMMAND__ACTION_PICK;
    command.pick = &request;
    Bn__Answer *answer = bn_renderer_ask(bn_workspace_renderer(workspace), &command, err);
    bn_message_free(request.camera);
    return answer;
}

static offset way_to(const bn_viewpoint *camera, const Bn__Vec3 *point) {
    return (offset){point->x - camera->position[0], point->z - camera->position[2]};
}

/* A visitor who starts within the model's bounds stays there, even at an open door. */
static double kept_within(double from, double step, double min, double max) {
    return from < min || from > max ? step : CLAMP(from + step, min, max) - from;
}

static bool shift_camera(const bn_workspace_state *now, bn_viewpoint *camera, bn_settings *settings,
                         const void *context, bn_error *err) {
    const offset *way = context;
    const Bn__Manifest *manifest = now->scene->model->manifest;
    double x =
        kept_within(camera->position[0], way->x, manifest->bounds_min->x, manifest->bounds_max->x);
    double z =
        kept_within(camera->position[2], way->z, manifest->bounds_min->z, manifest->bounds_max->z);
    camera->position[0] += x, camera->target[0] += x;
    camera->position[2] += z, camera->target[2] += z;
    return true;
}

static bool go(bn_workspace *workspace, const bn_viewpoint *from, offset way, bn_error *err) {
    if (length_of(way) == 0) return true;
    offset ahead = with_length(way, 1);
    const double *eye = from->position;
    bn_viewpoint probe = {{eye[0], eye[1], eye[2]},
                          {eye[0] + ahead.x, eye[1], eye[2] + ahead.z},
                          {0, 1, 0},
                          .yfov_deg = 1,
                          .ymag = 1,
                          .section_height = from->section_height,
                          .near_m = from->near_m};
    Bn__Answer *answer = pick(workspace, &probe, 0.5, 0.5, err);
    if (!answer) return false;
    if (answer->pick && answer->pick->position) {
        double room = length_of(way_to(from, answer->pick->position)) - WALL_GAP_M;
        way = with_length(way, CLAMP(room, 0, length_of(way)));
    }
    bn_message_free(answer);
    return bn_workspace_steer(workspace, shift_camera, &way, NULL, err);
}

bool bn_step_towards(bn_workspace *workspace, double x, double y, bn_error *err) {
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    Bn__Answer *answer = pick(workspace, NULL, x, y, err);
    if (!answer) return false;
    offset way = with_length(heading_of(&now.camera), STEP_INTO_THE_VOID_M);
    if (answer->pick && answer->pick->position && answer->pick->normal) {
        way = way_to(&now.camera, answer->pick->position);
        /* Anything but a floor is something to look at, from halfway there. */
        if (answer->pick->normal->y < FLOOR_SLOPE) way = with_length(way, length_of(way) / 2);
    }
    bn_message_free(answer);
    return go(workspace, &now.camera, way, err);
}

bool bn_step_forward(bn_workspace *workspace, double metres, bn_error *err) {
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    return go(workspace, &now.camera, with_length(heading_of(&now.camera), metres), err);
}
