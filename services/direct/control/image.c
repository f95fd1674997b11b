#include "services/direct/control/image.h"

#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/display/encode.h"

enum { JPEG_QUALITY = 95 };

static const struct {
    Bn__Pass pass;
    const char *name;
} LAYERS[] = {
    {BN__PASS__BEAUTY, "beauty"},   {BN__PASS__DIRECT, "direct"}, {BN__PASS__INDIRECT, "indirect"},
    {BN__PASS__ALBEDO, "albedo"},   {BN__PASS__NORMAL, "normal"}, {BN__PASS__POSITION, "position"},
    {BN__PASS__SAMPLES, "samples"},
};

typedef struct {
    bn_async_call async;
    bn_call *call;
    Bn__ImageRequest *request;
    Bn__Display *display;
    bn_exposure exposure;
    bn_accumulation *accumulation;
    bn_filter_input input;

    bn_pool *pool;
    bn_filter_scratch *scratch;
    bn_picture pictures[1 + BN_COUNT(LAYERS)]; /* The pass that was asked for comes first. */
    bn_bytes file;
    bn_error problem;
} image_call;

static bool develop(image_call *p, Bn__Pass pass, bn_picture *out) {
    return bn_develop(p->scratch, p->pool, &p->input, p->display->gather, pass, &p->async.cancel,
                      out, &p->problem);
}

static void encode_layers(image_call *p) {
    bn_layer layers[BN_COUNT(p->pictures)] = {{"", &p->pictures[0]}};
    size_t count = 1;
    for (size_t i = 0; p->request->layers && i < BN_COUNT(LAYERS); i++) {
        if (LAYERS[i].pass == p->request->pass) continue;
        if (!develop(p, LAYERS[i].pass, &p->pictures[count])) return;
        layers[count] = (bn_layer){LAYERS[i].name, &p->pictures[count]};
        count++;
    }
    bn_encode_exr(layers, count, &p->file, &p->problem);
}

static void encode_bitmap(image_call *p) {
    Bn__Pass pass = p->request->pass;
    float stops = bn_exposure_adapt(&p->exposure, p->display, pass, &p->pictures[0], 1);
    bn_bitmap bitmap = {0};
    bn_display(p->pool, &p->pictures[0], pass, p->display, stops, &bitmap);
    if (p->request->format == BN__IMAGE_REQUEST__FORMAT__JPEG)
        bn_encode_jpeg(&bitmap, JPEG_QUALITY, &p->file, &p->problem);
    else
        bn_encode_png(&bitmap, &p->file, &p->problem);
    bn_bitmap_free(&bitmap);
}

static void print(bn_async_call *async, bn_pool *pool) {
    image_call *p = (image_call *)async;
    p->pool = pool;
    p->scratch = bn_filter_scratch_create();
    if (develop(p, p->request->pass, &p->pictures[0])) {
        switch (p->request->format) {
        case BN__IMAGE_REQUEST__FORMAT__EXR: encode_layers(p); break;
        case BN__IMAGE_REQUEST__FORMAT__PFM: p->file = bn_encode_pfm(&p->pictures[0]); break;
        default: encode_bitmap(p);
        }
    }
    for (size_t i = 0; i < BN_COUNT(p->pictures); i++) bn_picture_free(&p->pictures[i]);
    bn_filter_scratch_destroy(p->scratch);
}

static void finish(bn_async_call *async) {
    image_call *p = (image_call *)async;
    Bn__Answer answer = BN__ANSWER__INIT;
    BN_SET(&answer, image, ((ProtobufCBinaryData){p->file.size, p->file.data}));
    if (p->file.data)
        bn_answer(p->call, &answer);
    else
        bn_answer_error(p->call, p->problem.text, atomic_load(&async->cancel));
    bn_accumulation_return(p->accumulation);
    bn_message_free(p->request);
    bn_message_free(p->display);
    free(p->file.data);
    free(p);
}

static bool check_request(const bn_workspace *workspace, const Bn__ImageRequest *request,
                          bn_error *err) {
    if (!protobuf_c_enum_descriptor_get_value(&bn__pass__descriptor, (int)request->pass))
        return bn_fail(err, "there is no such pass");
    const Bn__Sampling *sampling = workspace->spec->sampling;
    if (request->pass == BN__PASS__ILLUMINANCE && !sampling->meter)
        return bn_fail(err, "illuminance needs a render of its own: set the pass in the settings");
    /* Each layer is held as a picture, and twice more on its way out. */
    uint64_t layers = request->layers ? BN_COUNT(LAYERS) * 3 * sizeof(bn_vec3) : 0;
    uint64_t needed = bn_develop_memory_bytes(sampling->width, sampling->height) +
                      layers * sampling->width * sampling->height;
    return needed <= workspace->context->config.memory_bytes ||
           bn_fail(err,
                   "layers at this size need %.0f MB: download the passes one by one, or raise "
                   "direct.resources.limits.memory",
                   ceil((double)needed / 1e6));
}

void bn_answer_image(const bn_workspace *workspace, const Bn__ImageRequest *request,
                     bn_call *call) {
    bn_accumulation *accumulation = workspace->accumulation;
    bn_error err;
    if (!check_request(workspace, request, &err)) {
        bn_answer_error(call, err.text, false);
    } else if (!accumulation || !bn_accumulation_has_picture(accumulation) ||
               !bn_accumulation_can_lend(accumulation)) {
        bool alone = workspace->context->config.strict && workspace->workforce.connected == 0;
        bn_answer_error(call, alone ? BN_NEEDS_A_WORKER : "the picture has no samples yet", true);
    } else {
        image_call *p = bn_alloc(1, sizeof *p);
        *p = (image_call){.async = {print, finish},
                          .call = call,
                          .request = bn_message_clone(request),
                          .display = bn_message_clone(workspace->spec->display),
                          .exposure = workspace->streamer ? workspace->streamer->exposure
                                                          : (bn_exposure){0},
                          .accumulation = accumulation,
                          .input = bn_accumulation_lend(accumulation)};
        bn_runner_submit(workspace->context->file_maker, &p->async);
    }
}
