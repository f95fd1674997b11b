#include "services/direct/control/image.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "services/direct/control/image_file.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/wire/spec.h"

typedef struct {
    bn_async_call async;
    bn_direct_context *context;
    bn_call *call;
    bn_image_order order;
    uint64_t admitted_bytes;
    /* If memory is short it takes that of the resting frames, which pause meanwhile. */
    bn_runner_role runner;

    bool made;
    GMappedFile *contents; /* Unless the request names a file. */
    bn_error problem;
} image_call;

static bool write_in_scratch(image_call *self, bn_pool *pool, bn_error *err) {
    const char *scratch = self->context->config.scratch;
    if (!bn_folder_create(scratch, err)) return false;
    g_autofree char *path = g_build_filename(scratch, self->order.request->file, NULL);
    unlink(path);
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0) return bn_fail_system(err, "write %s", path);
    bool ok = bn_image_write(&self->order, fd, pool, &self->async.cancel, err);
    if (close(fd) != 0 && ok) ok = bn_fail_system(err, "write %s", path);
    if (!ok) unlink(path);
    return ok;
}

static bool write_in_memory(image_call *self, bn_pool *pool, bn_error *err) {
    int fd = memfd_create("image", MFD_CLOEXEC);
    if (fd < 0) return bn_fail_system(err, "make the image");
    bool ok = bn_image_write(&self->order, fd, pool, &self->async.cancel, err) &&
              ((self->contents = g_mapped_file_new_from_fd(fd, false, NULL)) ||
               bn_fail_system(err, "make the image"));
    close(fd);
    return ok;
}

static void run(bn_async_call *async, bn_pool *pool) {
    image_call *self = (image_call *)async;
    bn_filter_scratch_destroy(g_steal_pointer(&self->context->scratch[self->runner]));
    self->made = (self->order.request->file ? write_in_scratch : write_in_memory)(self, pool,
                                                                                  &self->problem);
}

static void finish(bn_async_call *async) {
    image_call *self = (image_call *)async;
    Bn__Answer answer = BN__ANSWER__INIT;
    if (self->contents)
        BN_SET(&answer, image,
               ((ProtobufCBinaryData){g_mapped_file_get_length(self->contents),
                                      (uint8_t *)g_mapped_file_get_contents(self->contents)}));
    if (self->made)
        bn_answer(self->call, &answer);
    else
        bn_answer_error(self->call, self->problem.text, atomic_load(&async->cancel));
    g_clear_pointer(&self->contents, g_mapped_file_unref);
    self->context->resting_frames -= self->runner == BN_RUN_RESTING_FRAMES;
    self->context->image_bytes -= self->admitted_bytes;
    bn_strips_close(&self->order.strips);
    bn_message_free(self->order.request);
    bn_message_free(self->order.display);
    free(self);
}

static bool check_request(const bn_direct_workspace *workspace, const Bn__ImageRequest *request,
                          bn_error *err) {
    if (!protobuf_c_enum_descriptor_get_value(&bn__pass__descriptor, (int)request->pass))
        return bn_fail(err, "there is no such pass");
    if (request->file && !bn_is_scratch_name(request->file))
        return bn_fail(err, "the image's name is not that of a file");
    if (request->pass == BN__PASS__ILLUMINANCE && !workspace->spec->sampling->meter)
        return bn_fail(err, "illuminance needs a render of its own: set the pass in the settings");
    if (request->finished && !bn_direct_workspace_is_finished(workspace))
        return bn_refuse(err, BN_ERR_UNAVAILABLE, "the picture is not finished yet");
    if (bn_strips_can_open(workspace->render)) return true;
    bool banded = workspace->render && workspace->render->band_count > 1;
    return bn_refuse(
        err, BN_ERR_UNAVAILABLE, "%s",
        bn_direct_workspace_hold_up(workspace)
            ?: banded ? "the picture is rendered in bands, and has no image until it is finished"
                      : "the picture has no samples yet");
}

/* What the workspace has set aside and does not use just now. */
static uint64_t spare_bytes(const bn_direct_workspace *workspace) {
    bn_picture_shape shape = workspace->reserved.shape;
    if (bn_direct_workspace_is_streamed(workspace)) return bn_bridge_footprint(shape);
    bool whole = workspace->render->band_count == 1;
    return workspace->reserved.bytes - (whole ? bn_film_footprint(shape, shape.height) : 0);
}

/* Chooses the highest strips that need nobody to sleep, or else the lowest. */
static bool find_memory(image_call *self, const bn_admission *admission,
                        bn_direct_workspace *workspace, const Bn__ImageRequest *request,
                        double now_s, bn_error *err) {
    bn_picture_shape shape = workspace->reserved.shape;
    bool banded = workspace->render->band_count > 1;
    uint64_t spare = spare_bytes(workspace), left = bn_admission_count(admission);
    if (workspace->reserved.scratch_bytes &&
        bn_image_footprint(request, shape, BN_FEWEST_BAND_ROWS, banded) > spare + left) {
        self->runner = BN_RUN_RESTING_FRAMES;
        spare +=
            bn_gather_footprint(shape, shape.height) - sizeof(bn_vec3) * shape.width * shape.height;
    }
    uint64_t room = spare + left / 2;
    uint32_t rows = shape.height;
    while (rows > BN_FEWEST_BAND_ROWS && bn_image_footprint(request, shape, rows, banded) > room)
        rows = (rows - 1) / BN_FEWEST_BAND_ROWS * BN_FEWEST_BAND_ROWS;
    uint64_t needed = bn_image_footprint(request, shape, rows, banded);
    self->order.strip_rows = rows;
    self->admitted_bytes = needed - MIN(needed, spare);
    return bn_admit_image(admission, workspace, self->admitted_bytes, now_s, err);
}

void bn_answer_image(const bn_admission *admission, bn_direct_workspace *workspace,
                     const Bn__ImageRequest *request, bn_call *call, double now_s) {
    image_call *self = bn_alloc(1, sizeof *self);
    *self = (image_call){.async = {run, finish},
                         .context = workspace->context,
                         .call = call,
                         .runner = BN_RUN_IMAGES};
    bn_error err;
    if (!check_request(workspace, request, &err) ||
        !find_memory(self, admission, workspace, request, now_s, &err)) {
        bn_answer_error(call, err.text, err.kind == BN_ERR_UNAVAILABLE);
        free(self);
        return;
    }
    self->order.request = bn_message_clone(request);
    self->order.display = bn_message_clone(workspace->spec->display);
    if (workspace->streamer) self->order.exposure = workspace->streamer->exposure;
    bn_strips_open(&self->order.strips, workspace->render);
    workspace->context->resting_frames += self->runner == BN_RUN_RESTING_FRAMES;
    bn_direct_submit(workspace->context, self->runner, &self->async);
}
