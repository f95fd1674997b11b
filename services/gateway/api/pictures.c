/* pictures.c: the stream, the picture as a file, and what lies under a point of it. */
#include <math.h>
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/base/fields.h"
#include "services/gateway/workspace/camera.h"
#include "services/gateway/workspace/settings.h"
#include "shared/base/message.h"

/* In the order of Bn__ImageRequest__Format. */
#define FORMATS ".png|.jpg|.exr|.pfm"
static const char *const CONTENT_TYPES[] = {"image/png", "image/jpeg", "image/x-exr",
                                            "image/x-portable-floatmap"};

static bool read_switch(const bn_request *request, const char *name, bool *on, bn_error *err) {
    const char *word = bn_json_string_at(request->query, name);
    int index = word ? bn_word_index("false|true|0|1", word) : 0;
    *on = index % 2 == 1;
    return index >= 0 || bn_fail(err, "%s must be true or false", name);
}

bn_reply bn_get_stream(bn_gateway *gateway, const bn_request *request) {
    bool adaptive = false;
    bn_error err;
    if (!read_switch(request, "adaptive", &adaptive, &err)) return bn_reply_error(&err);
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    uint64_t epoch = now.epoch;
    bn_workspace_state_clear(&now);
    return bn_stream_join(gateway->stream, request, adaptive, epoch);
}

/* Measuring illuminance changes the samples, so it and the passes of light exclude each other. */
static bool read_pass(const bn_request *request, Bn__Pass shown, Bn__Pass *pass, bn_error *err) {
    const char *word = bn_json_string_at(request->query, "pass");
    int index = word && *word ? bn_word_index(BN_PASSES, word) : (int)shown;
    if (index < 0) return bn_fail(err, "pass must be one of " BN_PASSES);
    *pass = index;
    bool metering = shown == BN__PASS__ILLUMINANCE;
    if (metering ? *pass <= BN__PASS__ALBEDO : *pass == BN__PASS__ILLUMINANCE)
        return bn_refuse(err, BN_ERR_CONFLICT,
                         "illuminance is rendered apart from the other passes: set pass to %s in "
                         "the settings or the still's order first",
                         word);
    return true;
}

bn_reply bn_api_image(bn_gateway *gateway, const bn_request *request, const char *workspace,
                      Bn__Pass shown_pass) {
    Bn__ImageRequest image = BN__IMAGE_REQUEST__INIT;
    image.workspace = (char *)workspace;
    image.format = bn_word_index(FORMATS, strrchr(request->path, '.'));
    bool layers = false;
    bn_error err;
    if (!read_pass(request, shown_pass, &image.pass, &err) ||
        !read_switch(request, "layers", &layers, &err))
        return bn_reply_error(&err);
    if (layers && image.format != BN__IMAGE_REQUEST__FORMAT__EXR)
        return bn_reply_refusal(BN_ERR_INVALID, "only an EXR file can hold layers");
    image.has_layers = image.layers = layers;

    Bn__Command command = BN__COMMAND__INIT;
    command.action_case = BN__COMMAND__ACTION_IMAGE;
    command.image = &image;
    Bn__Answer *answer = bn_renderer_ask(gateway->renderer, &command, &err);
    if (!answer) return bn_reply_error(&err);
    bn_bytes file = {answer->image.data, answer->image.len};
    answer->image.data = NULL;
    bn_message_free(answer);
    return bn_reply_bytes(file, CONTENT_TYPES[image.format]);
}

/* A guest must not get the picture of a scene that came on show while the request waited. */
static bool is_still_granted(bn_gateway *gateway, bn_grant grant) {
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    bool granted = grant.level == BN_ACCESS_FULL || grant.project_epoch == now.project_epoch;
    bn_workspace_state_clear(&now);
    return granted;
}

bn_reply bn_get_image(bn_gateway *gateway, const bn_request *request) {
    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    Bn__Pass pass = bn_word_index(BN_PASSES, bn_json_string_at(now.settings, "pass"));
    bn_error err;
    bool has_model = bn_api_has_model(&now.project, &err);
    bn_workspace_state_clear(&now);
    if (!has_model) return bn_reply_error(&err);
    bn_reply reply = bn_api_image(gateway, request, BN_LIVE_WORKSPACE, pass);
    if (is_still_granted(gateway, request->grant)) return reply;
    MHD_destroy_response(reply.response);
    return bn_reply_refusal(BN_ERR_UNKNOWN_CALLER, "this link's scene is no longer on show");
}

/* A camera whose central ray is the query's. For bn_message_free. */
static Bn__Camera *read_ray(const bn_request *request, bn_error *err) {
    double from[3], along[3];
    if (!bn_query_numbers(request, "origin", -1e12, 1e12, from, 3, err) ||
        !bn_query_numbers(request, "direction", -1e12, 1e12, along, 3, err))
        return NULL;
    double length = hypot(hypot(along[0], along[1]), along[2]);
    if (length == 0) {
        bn_error_set(err, "direction must not be zero");
        return NULL;
    }
    bool steep = fabs(along[1]) > 0.5 * length;
    json_t *fields = json_pack("{s[fff] s[fff] s[iii]}", "position", from[0], from[1], from[2],
                               "target", from[0] + along[0] / length, from[1] + along[1] / length,
                               from[2] + along[2] / length, "up", steep, !steep, 0);
    json_t *checked = bn_camera_read(fields, err);
    Bn__Camera *camera = checked ? bn_camera_message(checked) : NULL;
    json_decref(checked);
    json_decref(fields);
    return camera;
}

static bool read_pick(const bn_request *request, Bn__PickRequest *pick, bn_error *err) {
    double x = 0.5, y = 0.5;
    bool by_ray = json_object_get(request->query, "origin");
    bool ok = by_ray ? (pick->camera = read_ray(request, err)) != NULL
                     : bn_query_numbers(request, "x", 0, 1, &x, 1, err) &&
                           bn_query_numbers(request, "y", 0, 1, &y, 1, err);
    pick->x = (float)x;
    pick->y = (float)y;
    return ok;
}

static json_t *describe_pick(const Bn__Pick *pick) {
    return json_pack("{sb so? so? so so}", "hit", pick->hit, "position",
                     pick->position ? bn_json_vec3(pick->position) : NULL, "normal",
                     pick->normal ? bn_json_vec3(pick->normal) : NULL, "material",
                     bn_json_text(pick->material), "lux", bn_json_number(pick->has_lux, pick->lux));
}

bn_reply bn_get_pick(bn_gateway *gateway, const bn_request *request) {
    Bn__PickRequest pick = BN__PICK_REQUEST__INIT;
    pick.workspace = BN_LIVE_WORKSPACE;
    Bn__Command command = BN__COMMAND__INIT;
    command.action_case = BN__COMMAND__ACTION_PICK;
    command.pick = &pick;

    bn_workspace_state now = bn_workspace_read(gateway->workspace);
    bn_error err = {0};
    bool ok = read_pick(request, &pick, &err) && bn_api_has_model(&now.project, &err);
    bn_workspace_state_clear(&now);
    Bn__Answer *answer = ok ? bn_renderer_ask(gateway->renderer, &command, &err) : NULL;
    json_t *found = answer && answer->pick ? describe_pick(answer->pick) : NULL;
    bn_message_free(answer);
    bn_message_free(pick.camera);
    return bn_reply_json_or(found, &err);
}
