#include "services/gateway/workspace/stream.h"

#include <glib.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "services/gateway/base/deadline.h"
#include "services/gateway/base/locked.h"
#include "services/gateway/workspace/pacing.h"
#include "shared/base/memory.h"
#include "shared/scene/blob.h"

#define BOUNDARY "bounce-frame"
#define PART_END "\r\n"

/* Without a bound on unsent bytes, the kernel queues seconds of frames for a slow viewer. */
enum { UNSENT_BYTES = 16 << 10, BLOCK_BYTES = 32 << 10, MAX_HEADER_BYTES = 256 };

static const double TICK_S = 0.1;

typedef struct {
    bn_stream *stream;
    struct MHD_Connection *connection;
    int fd;
    bn_grant grant;
    bn_name name;
    uint64_t first_epoch;
    bn_pacing pacing;
    bn_blob *part; /* Being sent, or NULL. */
    size_t offset;
    bool linear, suspended, gone;
} viewer;

/* A frame, as whole parts of the multipart body. */
typedef struct {
    bn_blob *full, *small, *linear;
    size_t jpeg_bytes;
    uint64_t epoch;
    uint32_t spp;
    bool gives_away_the_model;
} stored_frame;

struct bn_stream {
    bn_streams *all;
    bn_name workspace;
    GPtrArray *viewers;
    bool slow, closed, destroyed;
    bn_id scene_id;
    uint64_t first_epoch;
    stored_frame frame;
    bn_frame_facts newest;
};

struct bn_streams {
    bn_streams_config config;
    pthread_t ticker;
    pthread_mutex_t lock;
    pthread_cond_t woken;
    bool stopping;
    GPtrArray *watched; /* The streams that have viewers. */
    uint32_t viewer_count;
};

/* The functions up to the next comment need the lock. */

static bool is_guest(const viewer *self) { return self->grant.level == BN_ACCESS_VIEW; }

static bool has_ended(const viewer *self) {
    const bn_stream *stream = self->stream;
    bool expired = self->grant.expires_s && bn_clock_s(CLOCK_REALTIME) >= self->grant.expires_s;
    bool away = is_guest(self) && strcmp(self->grant.subject.text, stream->scene_id.text) != 0;
    return expired || away || self->gone || stream->closed || stream->all->stopping;
}

static bn_sending choose(const viewer *self) {
    const stored_frame *frame = &self->stream->frame;
    if (!(self->linear ? frame->linear : frame->full) || frame->epoch < self->first_epoch ||
        (frame->gives_away_the_model && self->grant.level != BN_ACCESS_FULL))
        return BN_SEND_NOTHING;
    bn_frame_facts newest = self->stream->newest;
    newest.has_small &= !self->linear;
    return bn_pacing_choose(&self->pacing, newest, bn_now_s());
}

static void resume_those_due(bn_stream *stream) {
    for (guint i = 0; i < stream->viewers->len; i++) {
        viewer *each = stream->viewers->pdata[i];
        if (!each->suspended || !(has_ended(each) || choose(each))) continue;
        each->suspended = false;
        MHD_resume_connection(each->connection);
    }
}

static void announce(bn_stream *stream) {
    if (stream->closed) return; /* Another workspace may have its name by now. */
    Bn__Audience audience = BN__AUDIENCE__INIT;
    audience.workspace = stream->workspace.text;
    audience.viewers = stream->viewers->len;
    audience.has_slow = audience.slow = stream->slow;
    audience.has_linear = true;
    for (guint i = 0; i < stream->viewers->len; i++)
        audience.linear |= ((const viewer *)stream->viewers->pdata[i])->linear;
    stream->all->config.on_audience(stream->all->config.context, &audience);
}

static void inspect_viewers(bn_stream *stream) {
    bool slow = false;
    for (guint i = 0; i < stream->viewers->len; i++) {
        viewer *each = stream->viewers->pdata[i];
        /* libmicrohttpd does not notice that a suspended connection was closed. */
        struct pollfd closed = {.fd = each->fd, .events = POLLRDHUP};
        each->gone |= each->suspended && poll(&closed, 1, 0) > 0;
        slow |= !each->linear && bn_pacing_is_slow(&each->pacing, bn_now_s());
    }
    if (slow == stream->slow) return;
    stream->slow = slow;
    announce(stream);
}

static void release_frame(const stored_frame *frame) {
    bn_blob_release(frame->full);
    bn_blob_release(frame->small);
    bn_blob_release(frame->linear);
}

static void set_frame(bn_stream *stream, stored_frame frame) {
    release_frame(&stream->frame);
    stream->frame = frame;
}

static void free_if_unused(bn_stream *stream) {
    if (!stream->destroyed || stream->viewers->len) return;
    set_frame(stream, (stored_frame){0});
    g_ptr_array_unref(stream->viewers);
    free(stream);
}

static ssize_t next_bytes(viewer *self, char *buffer, size_t room) {
    bn_stream *stream = self->stream;
    if (self->part && self->offset == self->part->size) {
        bn_pacing_end(&self->pacing, bn_now_s());
        bn_blob_release(g_steal_pointer(&self->part));
    }
    if (!self->part) {
        if (has_ended(self)) return MHD_CONTENT_READER_END_OF_STREAM;
        bn_sending sending = choose(self);
        if (sending == BN_SEND_NOTHING) {
            self->suspended = true;
            MHD_suspend_connection(self->connection);
            return 0;
        }
        bn_pacing_begin(&self->pacing, stream->newest.number, sending, bn_now_s());
        bn_blob *jpeg = sending == BN_SEND_SMALL ? stream->frame.small : stream->frame.full;
        self->part = bn_blob_retain(self->linear ? stream->frame.linear : jpeg);
        self->offset = 0;
    }
    size_t size = MIN(self->part->size - self->offset, room);
    memcpy(buffer, self->part->data + self->offset, size);
    self->offset += size;
    return (ssize_t)size;
}

/* Callbacks and the ticker. */

static ssize_t read_stream(void *context, uint64_t position, char *buffer, size_t room) {
    viewer *self = context;
    BN_LOCKED(&self->stream->all->lock);
    return next_bytes(self, buffer, room);
}

static void leave(void *context) {
    viewer *self = context;
    bn_stream *stream = self->stream;
    bn_streams *all = stream->all;
    BN_LOCKED(&all->lock);
    g_ptr_array_remove(stream->viewers, self);
    all->viewer_count--;
    if (!stream->viewers->len) {
        g_ptr_array_remove_fast(all->watched, stream);
        stream->slow = false;
    }
    announce(stream);
    free_if_unused(stream);
    bn_blob_release(self->part);
    free(self);
}

static void *tick(void *context) {
    bn_streams *all = context;
    BN_LOCKED(&all->lock);
    for (;;) {
        for (guint i = 0; i < all->watched->len; i++) {
            inspect_viewers(all->watched->pdata[i]);
            resume_those_due(all->watched->pdata[i]);
        }
        if (all->stopping) return NULL;
        if (all->viewer_count)
            bn_wait_at_most(&all->woken, &all->lock, TICK_S);
        else
            pthread_cond_wait(&all->woken, &all->lock);
    }
}

bn_streams *bn_streams_create(const bn_streams_config *config) {
    bn_streams *all = bn_alloc(1, sizeof *all);
    *all = (bn_streams){.config = *config,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .woken = PTHREAD_COND_INITIALIZER,
                        .watched = g_ptr_array_new()};
    if (pthread_create(&all->ticker, NULL, tick, all) != 0) abort();
    return all;
}

void bn_streams_stop(bn_streams *streams) {
    pthread_mutex_lock(&streams->lock);
    streams->stopping = true;
    pthread_cond_signal(&streams->woken);
    pthread_mutex_unlock(&streams->lock);
    pthread_join(streams->ticker, NULL);
}

void bn_streams_destroy(bn_streams *streams) {
    if (streams) g_ptr_array_unref(streams->watched);
    free(streams);
}

uint32_t bn_streams_viewers(bn_streams *streams) {
    BN_LOCKED(&streams->lock);
    return streams->viewer_count;
}

void bn_streams_end_login(bn_streams *streams, const char *login) {
    BN_LOCKED(&streams->lock);
    for (guint i = 0; i < streams->watched->len; i++) {
        const bn_stream *stream = streams->watched->pdata[i];
        for (guint k = 0; k < stream->viewers->len; k++) {
            viewer *each = stream->viewers->pdata[k];
            each->gone |= strcmp(each->grant.subject.text, login) == 0;
        }
    }
}

/* One stream. */

bn_stream *bn_stream_create(bn_streams *streams, const char *workspace) {
    bn_stream *stream = bn_alloc(1, sizeof *stream);
    *stream = (bn_stream){streams, bn_name_of(workspace), g_ptr_array_new()};
    return stream;
}

void bn_stream_close(bn_stream *stream) {
    BN_LOCKED(&stream->all->lock);
    stream->closed = true;
    resume_those_due(stream);
}

void bn_stream_destroy(bn_stream *stream) {
    BN_LOCKED(&stream->all->lock);
    stream->closed = stream->destroyed = true;
    free_if_unused(stream);
}

static bool admit(viewer *self) {
    bn_stream *stream = self->stream;
    bn_streams *all = stream->all;
    BN_LOCKED(&all->lock);
    if (all->viewer_count >= all->config.max_viewers) return false;
    if (!stream->viewers->len) g_ptr_array_add(all->watched, stream);
    g_ptr_array_add(stream->viewers, self);
    if (all->viewer_count++ == 0) pthread_cond_signal(&all->woken);
    announce(stream);
    return true;
}

bn_reply bn_stream_join(bn_stream *stream, const bn_request *request, bn_viewer_wishes wishes) {
    struct MHD_Connection *connection = request->connection;
    int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    viewer *self = bn_alloc(1, sizeof *self);
    *self = (viewer){stream,
                     connection,
                     fd,
                     request->grant,
                     bn_name_of(wishes.name),
                     wishes.first_epoch,
                     {.adaptive = wishes.adaptive || wishes.linear},
                     .linear = wishes.linear};
    if (!admit(self)) {
        free(self);
        return bn_reply_refusal(BN_ERR_UNAVAILABLE,
                                "the limit of %u viewers is reached: close one, or raise "
                                "--max-viewers",
                                stream->all->config.max_viewers);
    }
    setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_BYTES}, sizeof(int));
    bn_reply reply = bn_reply_response(
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_stream, self, leave),
        "multipart/x-mixed-replace; boundary=" BOUNDARY);
    /* No chunks: the simplest MJPEG readers do not expect them. */
    MHD_set_response_options(reply.response, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);
    return bn_reply_with(reply, "X-Accel-Buffering", "no");
}

static bn_blob *make_part(const Bn__Frame *frame, const char *type, ProtobufCBinaryData image) {
    if (!image.len) return NULL;
    char *part = bn_resize(NULL, MAX_HEADER_BYTES + image.len, 1);
    size_t size = (size_t)sprintf(part,
                                  "--" BOUNDARY "\r\nContent-Type: %s\r\n"
                                  "Content-Length: %zu\r\nX-Bounce-Epoch: %" PRIu64 "\r\n"
                                  "X-Bounce-Spp: %u\r\nX-Bounce-Rendered: %ux%u\r\n\r\n",
                                  type, image.len, frame->epoch, frame->spp, frame->rendered_width,
                                  frame->rendered_height);
    memcpy(part + size, image.data, image.len);
    size += image.len;
    size += (size_t)sprintf(part + size, PART_END);
    return bn_blob_adopt((bn_bytes){(uint8_t *)part, size});
}

void bn_stream_publish(bn_stream *stream, const Bn__Frame *frame) {
    if (!frame->jpeg.len) return;
    stored_frame stored = {make_part(frame, "image/jpeg", frame->jpeg),
                           make_part(frame, "image/jpeg", frame->small_jpeg),
                           make_part(frame, "image/x-bounce-rgbe", frame->linear),
                           frame->jpeg.len,
                           frame->epoch,
                           frame->spp,
                           frame->pass == BN__PASS__POSITION || frame->pass == BN__PASS__NORMAL ||
                               frame->pass == BN__PASS__DEPTH};
    BN_LOCKED(&stream->all->lock);
    if (frame->epoch < stream->first_epoch) {
        release_frame(&stored);
        return;
    }
    set_frame(stream, stored);
    stream->newest = (bn_frame_facts){stream->newest.number + 1, stored.small, bn_now_s()};
    resume_those_due(stream);
}

void bn_stream_restart(bn_stream *stream, const char *scene_id, uint64_t first_epoch) {
    BN_LOCKED(&stream->all->lock);
    stream->scene_id = bn_id_of(scene_id);
    stream->first_epoch = first_epoch;
    set_frame(stream, (stored_frame){0});
    resume_those_due(stream);
}

uint32_t bn_stream_viewers(bn_stream *stream) {
    BN_LOCKED(&stream->all->lock);
    return stream->viewers->len;
}

json_t *bn_stream_describe(bn_stream *stream) {
    BN_LOCKED(&stream->all->lock);
    json_t *names = json_array();
    int guests = 0;
    for (guint i = 0; i < stream->viewers->len; i++) {
        const viewer *each = stream->viewers->pdata[i];
        guests += is_guest(each);
        if (!is_guest(each) && *each->name.text)
            json_array_append_new(names, bn_json_text(each->name.text));
    }
    return json_pack("{si si so}", "viewers", (int)stream->viewers->len, "guests", guests,
                     "watching", names);
}

bn_bytes bn_stream_copy_frame(bn_stream *stream, uint64_t epoch) {
    BN_LOCKED(&stream->all->lock);
    const stored_frame *frame = &stream->frame;
    if (!frame->full || frame->epoch != epoch || !frame->spp) return (bn_bytes){0};
    const uint8_t *end = frame->full->data + frame->full->size - strlen(PART_END);
    return (bn_bytes){g_memdup2(end - frame->jpeg_bytes, frame->jpeg_bytes), frame->jpeg_bytes};
}
