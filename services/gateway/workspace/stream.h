/* stream.h: MJPEG streams, one for each workspace. Each viewer finishes the frame in hand and then
 * takes the newest, so a slow one skips frames and delays nobody. All streams share one lock, one
 * limit on viewers, and one thread that wakes them.
 * Threads: any call, from any thread. None waits. */
#pragma once

#include "proto/control.pb-c.h"
#include "services/gateway/base/name.h"
#include "services/gateway/http/reply.h"
#include "services/gateway/http/request.h"

typedef struct bn_streams bn_streams;
typedef struct bn_stream bn_stream;

typedef struct {
    uint32_t max_viewers;
    /* Called on each change, under the streams' lock. */
    void (*on_audience)(void *context, const Bn__Audience *audience);
    void *context;
} bn_streams_config;

bn_streams *bn_streams_create(const bn_streams_config *config);
/* Ends every viewer's stream, as must be done before the server stops. */
void bn_streams_stop(bn_streams *streams);
void bn_streams_destroy(bn_streams *streams); /* After every stream. Accepts NULL. */
uint32_t bn_streams_viewers(bn_streams *streams);
/* Ends the streams that were opened under this login. */
void bn_streams_end_login(bn_streams *streams, const char *login);

bn_stream *bn_stream_create(bn_streams *streams, const char *workspace);
/* Ends its viewers' streams, and those of any who come later. */
void bn_stream_close(bn_stream *stream);
/* Closes it. Its memory goes with its last viewer. */
void bn_stream_destroy(bn_stream *stream);

typedef struct {
    bool adaptive;
    bool linear;          /* It gets frames in linear light, and not JPEGs. */
    uint64_t first_epoch; /* The viewer gets no frame from before it. */
    const char *name;     /* Optional: who is watching. */
} bn_viewer_wishes;

bn_reply bn_stream_join(bn_stream *stream, const bn_request *request, bn_viewer_wishes wishes);
void bn_stream_publish(bn_stream *stream, const Bn__Frame *frame);
/* Drops the frame in hand and any from before `first_epoch`, and ends the view-only streams that
 * were granted for another scene. */
void bn_stream_restart(bn_stream *stream, const char *scene_id, uint64_t first_epoch);

uint32_t bn_stream_viewers(bn_stream *stream);
/* {"viewers", "guests", "watching": the names that viewers with full access gave}. */
json_t *bn_stream_describe(bn_stream *stream);
/* A copy of the newest frame's JPEG if that is of this epoch and has samples; otherwise empty. */
bn_bytes bn_stream_copy_frame(bn_stream *stream, uint64_t epoch);
