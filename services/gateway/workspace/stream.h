/* stream.h: the MJPEG stream. Each viewer finishes the frame in hand and then takes the newest, so
 * a slow one skips frames and delays nobody.
 * Threads: bn_stream_join on the HTTP thread; the rest on any. */
#pragma once

#include "proto/control.pb-c.h"
#include "services/gateway/http/reply.h"
#include "services/gateway/http/request.h"

typedef struct bn_stream bn_stream;

typedef struct {
    uint32_t max_viewers;
    /* Called on each change, under the stream's lock. `slow`: someone wants small frames. */
    void (*on_audience)(void *context, uint32_t viewers, bool slow);
    void *context;
} bn_stream_config;

bn_stream *bn_stream_create(const bn_stream_config *config);
/* Ends every viewer's stream, as must be done before the server stops. */
void bn_stream_stop(bn_stream *stream);
void bn_stream_destroy(bn_stream *stream); /* After the server has stopped. Accepts NULL. */

/* The viewer gets no frame from before `first_epoch`. */
bn_reply bn_stream_join(bn_stream *stream, const bn_request *request, bool adaptive,
                        uint64_t first_epoch);
void bn_stream_publish(bn_stream *stream, const Bn__Frame *frame);
/* Ends the view-only streams that were granted for an earlier scene. */
void bn_stream_set_project_epoch(bn_stream *stream, uint64_t project_epoch);
uint32_t bn_stream_viewers(bn_stream *stream);
