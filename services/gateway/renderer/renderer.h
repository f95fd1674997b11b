/* renderer.h: the gateway's end of control.proto. It keeps what the direct process should be
 * showing, and tells it until its status agrees, so that either process can restart at any moment.
 * Threads: any call, from any thread. Only those that say so block. */
#pragma once

#include "services/gateway/renderer/reconciler.h"
#include "shared/base/file.h"
#include "shared/wire/address.h"
#include "shared/wire/secret.h"

typedef struct bn_renderer bn_renderer;

typedef struct {
    bn_address address;
    bn_key key;
    /* Called from the renderer's thread, with no lock held. */
    void (*on_frame)(void *context, const Bn__Frame *frame);
    void (*on_status)(void *context, const Bn__Status *status);
    void *context;
} bn_renderer_config;

/* Returns at once, and keeps dialling. Like its sockets, it lasts as long as the process. */
bn_renderer *bn_renderer_create(const bn_renderer_config *config, bn_error *err);
/* Starts telling and hearing. */
void bn_renderer_start(bn_renderer *renderer);
/* Ends the callbacks, and makes every call that blocks fail at once. */
void bn_renderer_stop(bn_renderer *renderer);

/* Of views that come faster than direct answers, only the newest is sent. */
void bn_renderer_show(bn_renderer *renderer, const Bn__RenderSpec *spec);
/* See bn_reconciler_reserve. */
void bn_renderer_reserve(bn_renderer *renderer, const char *workspace);
void bn_renderer_drop(bn_renderer *renderer, const char *workspace);
void bn_renderer_set_audience(bn_renderer *renderer, const Bn__Audience *audience);
/* Says that somebody asks about the workspace, in case its memory went to another. */
void bn_renderer_wake(bn_renderer *renderer, const char *workspace);

/* The latest status, for bn_message_free, or NULL with the reason why direct does not answer.
 * Blocks for up to `wait_s` while there is none. */
Bn__Status *bn_renderer_status(bn_renderer *renderer, double wait_s, bn_error *err);
/* How many times the connection to direct was lost. */
uint32_t bn_renderer_losses(bn_renderer *renderer);

/* Sends a pick or an image request once direct has every spec shown so far, and blocks until it
 * can answer. Returns an answer without an error, for bn_message_free, or NULL. */
Bn__Answer *bn_renderer_ask(bn_renderer *renderer, const Bn__Command *command, bn_error *err);
/* The same for an image. `out` gets its bytes, which the caller frees, unless it goes to a file. */
bool bn_renderer_image(bn_renderer *renderer, Bn__ImageRequest *request, bn_bytes *out,
                       bn_error *err);
/* The same by way of a file in the direct process's scratch folder, for an image that may be too
 * large for its memory. Returns the path, which the caller unlinks and frees; or NULL. */
char *bn_renderer_image_file(bn_renderer *renderer, const char *scratch, Bn__ImageRequest request,
                             bn_error *err);
