/* pictures.c: the stream, the picture as a file, and what lies under a point of it. */
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/base/fields.h"
#include "services/gateway/stills/panorama.h"
#include "services/gateway/workspace/camera.h"
#include "services/gateway/workspace/settings.h"
#include "shared/base/message.h"
#include "shared/scene/values.h"

#define IMAGE_PASSES BN_PASSES "|alpha|depth"
/* An image in floats of more pixels comes through a file, not through both processes' memory. */
enum { LARGE_PIXELS = 1280 * 720, LAYERS_FACTOR = 8 };

/* In the order of Bn__ImageRequest__Format. */
#define FORMATS ".png|.jpg|.exr|.pfm"
static const char *const CONTENT_TYPES[] = {"image/png", "image/jpeg", "image/x-exr",
                                            "image/x-portable-floatmap"};

static bn_reply join_stream(bn_workspace *workspace, const bn_request *request, bool linear) {
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    bn_viewer_wishes wishes = {.linear = linear,
                               .first_epoch = now.epoch,
                               .name = bn_json_string_at(request->query, "name")};
    bn_error err;
    if (!bn_query_switch(request, "adaptive", &wishes.adaptive, &err)) return bn_reply_error(&err);
    return bn_stream_join(bn_workspace_stream(workspace), request, wishes);
}

bn_reply bn_get_stream(bn_workspace *workspace, const bn_request *request) {
    return join_stream(workspace, request, false);
}

bn_reply bn_get_linear_stream(bn_workspace *workspace, const bn_request *request) {
    return join_stream(workspace, request, true);
}

/* Measuring illuminance changes the samples, so it and the passes of light exclude each other. */
static bool read_pass(const bn_request *request, Bn__Pass shown, Bn__Pass *pass, bn_error *err) {
    const char *word = bn_json_string_at(request->query, "pass");
    int index = word && *word ? bn_word_index(IMAGE_PASSES, word) : (int)shown;
    if (index < 0) return bn_fail(err, "pass must be one of " IMAGE_PASSES);
    *pass = index;
    bool metering = shown == BN__PASS__ILLUMINANCE;
    if (request->grant.level != BN_ACCESS_FULL) { /* Other passes give the model away. */
        *pass = metering ? shown : BN__PASS__BEAUTY;
        return !word || !*word || index == (int)*pass ||
               bn_refuse(err, BN_ERR_FORBIDDEN, "a link gives only the picture, and no other pass");
    }
    if (metering ? *pass <= BN__PASS__ALBEDO : *pass == BN__PASS__ILLUMINANCE)
        return bn_refuse(err, BN_ERR_CONFLICT,
                         "illuminance is rendered apart from the other passes: set pass to %s in "
                         "the settings or the still's order first",
                         word);
    return true;
}

bool bn_api_read_image_request(const bn_request *request, Bn__Pass shown_pass,
                               Bn__ImageRequest *out, bn_error *err) {
    out->format = bn_word_index(FORMATS, strrchr(request->path, '.'));
    bool layers = false;
    if (!read_pass(request, shown_pass, &out->pass, err) ||
        !bn_query_switch(request, "layers", &layers, err))
        return false;
    out->has_layers = out->layers = layers;
    return !layers || out->format == BN__IMAGE_REQUEST__FORMAT__EXR ||
           bn_fail(err, "only an EXR file can hold layers");
}

const char *bn_api_image_type(Bn__ImageRequest__Format format) { return CONTENT_TYPES[format]; }

bool bn_api_live_image(bn_workspace *workspace, Bn__ImageRequest *wanted, bn_bytes *out,
                       bn_error *err) {
    wanted->workspace = (char *)bn_workspace_name(workspace);
    if (!bn_renderer_image(bn_workspace_renderer(workspace), wanted, out, err)) return false;
    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    if (now.camera.projection == BN_PANORAMA)
        bn_panorama_tag(out, now.settings.width, now.settings.height);
    return true;
}

static bool is_large(const Bn__ImageRequest *wanted, const bn_settings *settings) {
    bool floats = wanted->format == BN__IMAGE_REQUEST__FORMAT__EXR ||
                  wanted->format == BN__IMAGE_REQUEST__FORMAT__PFM;
    return floats &&
           (double)settings->width * settings->height * (wanted->layers ? LAYERS_FACTOR : 1) >
               LARGE_PIXELS;
}

static bn_reply reply_from_file(bn_workspace *workspace, const bn_request *request,
                                Bn__ImageRequest wanted) {
    bn_error err;
    wanted.workspace = (char *)bn_workspace_name(workspace);
    g_autofree char *scratch = bn_folder_path(request->services->folder, BN_SCRATCH);
    g_autofree char *path =
        bn_renderer_image_file(bn_workspace_renderer(workspace), scratch, wanted, &err);
    if (!path) return bn_reply_error(&err);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) bn_error_set_system(&err, "read the image");
    unlink(path);
    return fd < 0 ? bn_reply_error(&err) : bn_reply_file(fd, bn_api_image_type(wanted.format));
}

static bn_reply reply_from_memory(bn_workspace *workspace, Bn__ImageRequest wanted) {
    bn_error err;
    bn_bytes file;
    return bn_api_live_image(workspace, &wanted, &file, &err)
               ? bn_reply_bytes(file, bn_api_image_type(wanted.format))
               : bn_reply_error(&err);
}

bn_reply bn_get_image(bn_workspace *workspace, const bn_request *request) {
    g_auto(bn_workspace_state) before = bn_workspace_read(workspace);
    bn_error err;
    Bn__ImageRequest wanted = BN__IMAGE_REQUEST__INIT;
    if (!bn_workspace_has_model(&before, &err) ||
        !bn_api_read_image_request(request, before.settings.pass, &wanted, &err))
        return bn_reply_error(&err);
    bn_reply reply = is_large(&wanted, &before.settings)
                         ? reply_from_file(workspace, request, wanted)
                         : reply_from_memory(workspace, wanted);
    /* A guest must not get the picture of a scene that came on show while the request waited. */
    g_auto(bn_workspace_state) after = bn_workspace_read(workspace);
    if (request->grant.level == BN_ACCESS_FULL ||
        (bn_router_may_see(request, &before) && before.scene_epoch == after.scene_epoch))
        return reply;
    MHD_destroy_response(reply.response);
    return bn_router_reply_away();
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
    json_auto_t *fields =
        json_pack("{s[fff] s[fff] s[iii]}", "position", from[0], from[1], from[2], "target",
                  from[0] + along[0] / length, from[1] + along[1] / length,
                  from[2] + along[2] / length, "up", steep, !steep, 0);
    bn_viewpoint camera;
    return bn_viewpoint_read(fields, &camera, err) ? bn_viewpoint_message(&camera) : NULL;
}

static bool read_pick(const bn_request *request, Bn__PickRequest *pick, bn_error *err) {
    double x = 0.5, y = 0.5;
    bool by_ray = json_object_get(request->query, "origin");
    bool ok = by_ray ? (pick->camera = read_ray(request, err)) != NULL
                     : bn_query_numbers(request, "x", 0, 1, &x, 1, err) &&
                           bn_query_numbers(request, "y", 0, 1, &y, 1, err);
    pick->x = (float)x;
    pick->y = (float)y;
    bool meter = false;
    ok = ok && bn_query_switch(request, "meter", &meter, err);
    if (json_object_get(request->query, "meter")) BN_SET(pick, meter, meter);
    return ok;
}

static json_t *describe_pick(const Bn__Pick *pick) {
    return json_pack("{sb so? so? so so so so}", "hit", pick->hit, "position",
                     pick->position ? bn_json_vec3(pick->position) : NULL, "normal",
                     pick->normal ? bn_json_vec3(pick->normal) : NULL, "material",
                     bn_json_text(pick->material), "object", bn_json_text(pick->object), "lux",
                     bn_json_number(pick->has_lux, pick->lux), "lux_error",
                     bn_json_number(pick->has_lux, pick->lux_error));
}

bn_reply bn_get_pick(bn_workspace *workspace, const bn_request *request) {
    Bn__PickRequest pick = BN__PICK_REQUEST__INIT;
    pick.workspace = (char *)bn_workspace_name(workspace);
    Bn__Command command = BN__COMMAND__INIT;
    command.action_case = BN__COMMAND__ACTION_PICK;
    command.pick = &pick;

    g_auto(bn_workspace_state) now = bn_workspace_read(workspace);
    bn_error err = {0};
    bool ok = read_pick(request, &pick, &err) && bn_workspace_has_model(&now, &err);
    Bn__Answer *answer =
        ok ? bn_renderer_ask(bn_workspace_renderer(workspace), &command, &err) : NULL;
    json_t *found = answer && answer->pick ? describe_pick(answer->pick) : NULL;
    bn_message_free(answer);
    bn_message_free(pick.camera);
    return bn_reply_json_or(found, &err);
}
