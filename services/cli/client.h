/* client.h: the gateway's HTTP API. A route is what follows /api/v1/. When the
 * gateway refuses a request, its own words become the error. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "shared/base/file.h"

typedef struct bn_client bn_client;

/* `url` is the viewer's address. `token` may be NULL. */
bn_client *bn_client_create(const char *url, const char *token);
void bn_client_destroy(bn_client *client); /* Accepts NULL. */
/* Later routes are that workspace's; or the default one's, for NULL. */
void bn_client_set_workspace(bn_client *client, const char *name);

/* `body` may be NULL. Returns the JSON answer, or NULL. */
json_t *bn_client_call(bn_client *client, const char *method, const char *route, const json_t *body,
                       bn_error *err);
/* The same with a file as the body. */
json_t *bn_client_put_file(bn_client *client, const char *route, const char *path, bn_error *err);
bool bn_client_download(bn_client *client, const char *route, bn_bytes *out, bn_error *err);
/* "COLLECTION/NAME", with the name escaped. The caller frees it. */
char *bn_client_route(bn_client *client, const char *collection, const char *name);
