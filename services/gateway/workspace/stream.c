#include "services/gateway/workspace/stream.h"

#include <inttypes.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "services/gateway/base/deadline.h"
#include "services/gateway/workspace/pacing.h"
#include "shared/base/memory.h"
#include "shared/scene/blob.h"

#define BOUNDARY "bounce-frame"

/* Without a bound on unsent bytes, the kernel queues seconds of frames for a slow viewer. */
enum { UNSENT_BYTES = 16 << 10, BLOCK_BYTES = 32 << 10, MAX_HEADER_BYTES = 256 };

static const double TICK_S = 0.1;

typedef struct viewer {
    bn_stream *stream;
    struct MHD_Connection *connection;
    int fd;
    bn_grant grant;
    uint64_t first_epoch;
    bn_pacing pacing;
    bn_blob *part; /* Being sent, or NULL. */
    size_t offset;
    bool suspended, gone;
    LIST_ENTRY(viewer) list;
} viewer;

struct bn_stream {
    bn_stream_config config;
    pthread_t ticker;
    pthread_mutex_t lock;
    pthread_cond_t woken;
    bool stopping;
    LIST_HEAD(, viewer) viewers;
    uint32_t viewer_count;
    bool slow;
    uint64_t project_epoch;
    /* The newest frame, as whole parts of the multipart body. */
    bn_blob *full, *small;
    bn_frame_facts newest;
    uint64_t epoch;
};

/* The functions up to the next comment need the lock. */

static bool has_ended(const viewer *self) {
    bool lapsed = self->grant.level == BN_ACCESS_VIEW &&
                  (self->grant.project_epoch < self->stream->project_epoch ||
                   bn_clock_s(CLOCK_REALTIME) >= self->grant.expires_s);
    return lapsed || self->gone || self->stream->stopping;
}

static bn_sending choose(const viewer *self) {
    const bn_stream *stream = self->stream;
    if (!stream->full || stream->epoch < self->first_epoch) return BN_SEND_NOTHING;
    return bn_pacing_choose(&self->pacing, stream->newest, bn_now_s());
}

static void resume_those_due(bn_stream *stream) {
    for (viewer *each = LIST_FIRST(&stream->viewers); each; each = LIST_NEXT(each, list)) {
        if (!each->suspended || !(has_ended(each) || choose(each))) continue;
        each->suspended = false;
        MHD_resume_connection(each->connection);
    }
}

static void announce(const bn_stream *stream) {
    stream->config.on_audience(stream->config.context, stream->viewer_count, stream->slow);
}

static void inspect_viewers(bn_stream *stream) {
    bool slow = false;
    for (viewer *each = LIST_FIRST(&stream->viewers); each; each = LIST_NEXT(each, list)) {
        /* libmicrohttpd does not notice that a suspended connection was closed. */
        struct pollfd closed = {.fd = each->fd, .events = POLLRDHUP};
        each->gone |= each->suspended && poll(&closed, 1, 0) > 0;
        slow |= bn_pacing_is_slow(&each->pacing, bn_now_s());
    }
    if (slow == stream->slow) return;
    stream->slow = slow;
    announce(stream);
}

static ssize_t next_bytes(viewer *self, char *buffer, size_t room) {
    bn_stream *stream = self->stream;
    if (self->part && self->offset == self->part->size) {
        bn_pacing_end(&self->pacing, bn_now_s());
        bn_blob_release(self->part);
        self->part = NULL;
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
        self->part = bn_blob_retain(sending == BN_SEND_SMALL ? stream->small : stream->full);
        self->offset = 0;
    }
    size_t left = self->part->size - self->offset, size = left < room ? left : room;
    memcpy(buffer, self->part->data + self->offset, size);
    self->offset += size;
    return (ssize_t)size;
}

/* Callbacks and the ticker. */

static ssize_t read_stream(void *context, uint64_t position, char *buffer, size_t room) {
    viewer *self = context;
    pthread_mutex_lock(&self->stream->lock);
    ssize_t size = next_bytes(self, buffer, room);
    pthread_mutex_unlock(&self->stream->lock);
    return size;
}

static void leave(void *context) {
    viewer *self = context;
    bn_stream *stream = self->stream;
    pthread_mutex_lock(&stream->lock);
    LIST_REMOVE(self, list);
    stream->viewer_count--;
    announce(stream);
    pthread_mutex_unlock(&stream->lock);
    bn_blob_release(self->part);
    free(self);
}

static void *tick(void *context) {
    bn_stream *stream = context;
    pthread_mutex_lock(&stream->lock);
    while (!stream->stopping) {
        inspect_viewers(stream);
        resume_those_due(stream);
        if (stream->viewer_count)
            bn_wait_at_most(&stream->woken, &stream->lock, TICK_S);
        else
            pthread_cond_wait(&stream->woken, &stream->lock);
    }
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}

bn_stream *bn_stream_create(const bn_stream_config *config) {
    bn_stream *stream = bn_alloc(1, sizeof *stream);
    *stream = (bn_stream){
        .config = *config, .lock = PTHREAD_MUTEX_INITIALIZER, .woken = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&stream->ticker, NULL, tick, stream) != 0) abort();
    return stream;
}

void bn_stream_stop(bn_stream *stream) {
    pthread_mutex_lock(&stream->lock);
    stream->stopping = true;
    resume_those_due(stream);
    pthread_cond_signal(&stream->woken);
    pthread_mutex_unlock(&stream->lock);
    pthread_join(stream->ticker, NULL);
}

void bn_stream_destroy(bn_stream *stream) {
    if (!stream) return;
    bn_blob_release(stream->full);
    bn_blob_release(stream->small);
    free(stream);
}

bn_reply bn_stream_join(bn_stream *stream, const bn_request *request, bool adaptive,
                        uint64_t first_epoch) {
    if (bn_stream_viewers(stream) >= stream->config.max_viewers)
        return bn_reply_refusal(BN_ERR_UNAVAILABLE,
                                "the limit of %u viewers is reached: close one, or raise "
                                "--max-viewers",
                                stream->config.max_viewers);
    struct MHD_Connection *connection = request->connection;
    int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_BYTES}, sizeof(int));
    viewer *self = bn_alloc(1, sizeof *self);
    *self = (viewer){stream, connection, fd, request->grant, first_epoch, {.adaptive = adaptive}};

    pthread_mutex_lock(&stream->lock);
    LIST_INSERT_HEAD(&stream->viewers, self, list);
    if (stream->viewer_count++ == 0) pthread_cond_signal(&stream->woken);
    announce(stream);
    pthread_mutex_unlock(&stream->lock);

    bn_reply reply = bn_reply_response(
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_stream, self, leave),
        "multipart/x-mixed-replace; boundary=" BOUNDARY);
    /* No chunks: the simplest MJPEG readers do not expect them. */
    MHD_set_response_options(reply.response, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);
    return bn_reply_with(reply, "X-Accel-Buffering", "no");
}

static bn_blob *make_part(const Bn__Frame *frame, ProtobufCBinaryData jpeg) {
    char *part = bn_resize(NULL, MAX_HEADER_BYTES + jpeg.len, 1);
    size_t size = (size_t)sprintf(part,
                                  "--" BOUNDARY "\r\nContent-Type: image/jpeg\r\n"
                                  "Content-Length: %zu\r\nX-Bounce-Epoch: %" PRIu64 "\r\n"
                                  "X-Bounce-Spp: %u\r\nX-Bounce-Rendered: %ux%u\r\n\r\n",
                                  jpeg.len, frame->epoch, frame->spp, frame->rendered_width,
                                  frame->rendered_height);
    memcpy(part + size, jpeg.data, jpeg.len);
    size += jpeg.len;
    size += (size_t)sprintf(part + size, "\r\n");
    return bn_blob_adopt((bn_bytes){(uint8_t *)part, size});
}

void bn_stream_publish(bn_stream *stream, const Bn__Frame *frame) {
    if (!frame->jpeg.len) return;
    bn_blob *full = make_part(frame, frame->jpeg);
    bn_blob *small = frame->small_jpeg.len ? make_part(frame, frame->small_jpeg) : NULL;
    pthread_mutex_lock(&stream->lock);
    bn_blob_release(stream->full);
    bn_blob_release(stream->small);
    stream->full = full;
    stream->small = small;
    stream->epoch = frame->epoch;
    stream->newest = (bn_frame_facts){stream->newest.number + 1, small, bn_now_s()};
    resume_those_due(stream);
    pthread_mutex_unlock(&stream->lock);
}

void bn_stream_set_project_epoch(bn_stream *stream, uint64_t project_epoch) {
    pthread_mutex_lock(&stream->lock);
    stream->project_epoch = project_epoch;
    pthread_mutex_unlock(&stream->lock);
}

uint32_t bn_stream_viewers(bn_stream *stream) {
    pthread_mutex_lock(&stream->lock);
    uint32_t viewers = stream->viewer_count;
    pthread_mutex_unlock(&stream->lock);
    return viewers;
}
