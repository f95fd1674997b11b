/* link.h: the gateway's end of link.proto. It keeps what the direct process should be showing, and
 * tells it until its status agrees, so that either process can restart at any moment.
 * Threads: any call, from any thread. Only those that say so block. */
#pragma once

#include "services/gateway/fault.h"
#include "services/gateway/link/agenda.h"
#include "shared/wire/address.h"
#include "shared/wire/secret.h"

typedef struct bn_link bn_link;

typedef struct {
    bn_address address;
    bn_key key;
    /* Called from the link's thread, with no lock held. */
    void (*on_frame)(void *context, const Bn__Frame *frame);
    void (*on_status)(void *context);
    void *context;
} bn_link_config;

/* Returns at once, and keeps dialling. */
bn_link *bn_link_create(const bn_link_config *config, bn_error *err);
/* Starts telling and hearing. */
void bn_link_start(bn_link *link);
/* Ends the callbacks, and makes every call that blocks fail at once. */
void bn_link_stop(bn_link *link);
void bn_link_destroy(bn_link *link); /* After bn_link_stop. Accepts NULL. */

/* Of views that come faster than direct answers, only the newest is sent. */
void bn_link_show(bn_link *link, const Bn__RenderSpec *view);
void bn_link_drop(bn_link *link, const char *workspace);
void bn_link_set_audience(bn_link *link, uint32_t viewers, bool slow);

/* The latest status, for bn_message_free, or NULL with the reason why direct does not answer.
 * Blocks for up to `wait_s` while there is none. */
Bn__Status *bn_link_status(bn_link *link, double wait_s, bn_error *err);
/* How many times the connection to direct was lost. */
uint32_t bn_link_losses(bn_link *link);

/* Sends a pick or an image request once direct has every view shown so far, and blocks until it
 * can answer. Returns an answer without an error, for bn_message_free, or NULL. */
Bn__Answer *bn_link_ask(bn_link *link, const Bn__Command *command, bn_fault *fault);
